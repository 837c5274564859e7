// Reads and writes any stretch of a tensor as f32, whatever its type, strides and quantization.
// With these two, a kernel needs only its own f32 maths.
#pragma once

#include <qkern/engine/access/affine_parameters.hpp>
#include <qkern/engine/access/elements.hpp>
#include <qkern/engine/access/piece_codecs.hpp>
#include <qkern/engine/copy/loops.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace qkern::inline QKERN_ISA::detail {

/// The buffers that a reader or a writer borrows. `staging` holds as many 4-byte elements as each table.
struct Scratch {
  std::byte* staging;
  AffineTables tables;
};

/// What a reader and a writer share: cutting a stretch into pieces that one loop call can take.
template <class Byte, class PieceCodec>
class RealAccess {
 public:
  /// Whether the tensor already is one dense array of f32, so that any length can be read or written in place.
  [[nodiscard]] bool is_plain() const { return is_f32_ && elements_.is_dense(); }

  /// Uses a copy of the elements from `position` on, in place of the tensor's own. Not for packed types.
  void redirect(Index position, Byte* stored) { elements_.redirect(position, stored); }

 protected:
  template <class Operand>
  RealAccess(const Operand& tensor, Target target, const Scratch& scratch)
      : codec_(tensor, target),
        elements_(tensor, target, codec_.packing()),
        staging_(scratch.staging),
        staging_length_(scratch.tables.length * (tensor.type.bytes == 1 ? 4 : 1)),
        is_f32_(tensor.info.type == DataType::Float32),
        parameters_(tensor.info, target, scratch.tables) {}

  /// The address of `n` elements that are f32 and side by side, or else null.
  [[nodiscard]] Byte* as_f32(Index position, Index n) const {
    return is_f32_ && elements_.adjacent(position, n) == n ? elements_.address(position) : nullptr;
  }

  /// Calls `visit(done, piece, stored)`. `stored` is the piece in the tensor, or null if it must go through `staging_`.
  template <class Visit>
  void for_each_piece(Index position, Index n, Index longest, const Visit& visit) {
    for (Index done = 0; done < n;) {
      const Index left = lesser(n - done, longest);
      const Index adjacent = elements_.adjacent(position + done, left);
      const bool in_place = adjacent == left || adjacent >= long_run;
      const AffinePiece piece =
          parameters_.at(position + done, in_place ? adjacent : lesser(left, staging_length_), codec_.takes_cycles());
      visit(done, piece, in_place ? elements_.address(position + done) : nullptr);
      done += piece.length;
    }
  }

  PieceCodec codec_;
  Elements<Byte> elements_;
  std::byte* staging_;
  Index staging_length_;

 private:
  bool is_f32_;
  AffineParameters parameters_;
};

/// Decodes a tensor. An empty one is allowed, since a pad may have nothing but borders.
class Reader : public RealAccess<const std::byte, PieceDecoder> {
 public:
  QKERN_NOINLINE Reader(const Source& source, Target target, const Scratch& scratch)
      : RealAccess(source, target, scratch) {}

  /// The real values of `n` elements: in the tensor itself if possible, and else in `buffer`.
  const float* read(Index position, Index n, float* buffer, Traffic traffic = Traffic::Cached) {
    if (const std::byte* values = as_f32(position, n)) return reinterpret_cast<const float*>(values);
    read_into(position, n, buffer, traffic);
    return buffer;
  }

  /// Puts the real values of `n` elements in `buffer`.
  QKERN_NOINLINE void read_into(Index position, Index n, float* buffer, Traffic traffic = Traffic::Cached) {
    for_each_piece(position, n, n, [&](Index done, const AffinePiece& piece, const std::byte* stored) {
      if (stored == nullptr) {
        elements_.gather(position + done, piece.length, staging_);
        stored = staging_;
      }
      codec_(piece, buffer + done, stored, traffic);
    });
  }
};

/// Encodes into a tensor that is not empty.
class Writer : public RealAccess<std::byte, PieceEncoder> {
 public:
  QKERN_NOINLINE Writer(const Sink& sink, Target target, const Scratch& scratch) : RealAccess(sink, target, scratch) {}

  /// Where to compute `n` values so that `write` has least to do: in the tensor itself if possible, else in `buffer`.
  [[nodiscard]] float* destination(Index position, Index n, float* buffer) const {
    std::byte* values = as_f32(position, n);
    return values != nullptr ? reinterpret_cast<float*>(values) : buffer;
  }

  /// Encodes `n` real values.
  QKERN_NOINLINE void write(Index position, Index n, const float* values, Traffic traffic = Traffic::Cached) {
    if (values == destination(position, n, nullptr)) return;
    const StreamLoop stream = traffic == Traffic::AllMemory ? stream_loop_on(codec_.target()) : nullptr;
    // No input is fetched while a piece is streamed out or packed, so short pieces keep memory busy. A packed one has
    // more set-up to repay.
    const Index longest = stream == nullptr ? n : lesser(staging_length_, elements_.is_packed() ? 1536 : 512);
    for_each_piece(position, n, longest, [&](Index done, const AffinePiece& piece, std::byte* stored) {
      const bool streams =
          stream != nullptr && stored != nullptr && can_stream(stored, piece.length * elements_.element_size());
      codec_(piece, stored == nullptr || streams ? staging_ : stored, values + done, traffic);
      if (streams) stream(stored, staging_, piece.length * elements_.element_size());
      if (stored == nullptr) store_staged(position + done, piece.length, stream);
    });
  }

 private:
  /// Moves `n` elements from `staging_` to the tensor. Codes that can be streamed are packed where they lie first.
  void store_staged(Index position, Index n, StreamLoop stream) const {
    const std::span<std::byte> packed =
        stream != nullptr ? elements_.packed_bytes(position, n) : std::span<std::byte>{};
    if (!can_stream(packed.data(), std::ssize(packed))) return elements_.scatter(position, n, staging_);
    codec_.packing().pack(n, staging_, staging_);
    stream(packed.data(), staging_, std::ssize(packed));
  }
};

template <Index Length>
struct ScratchTiles {
  ByteTile<Length> staging;
  ParameterTable<float, Length> scales;
  ParameterTable<std::int32_t, Length> zero_points;
};

/// A kernel that has large buffers of its own gives its reader and writer this length, to fit a 64 KB stack.
inline constexpr Index short_scratch = 256;

/// A `Reader` or a `Writer` with its buffers. They matter only for strided, packed or per-axis tensors.
template <class Access, Index Length = tile_length>
class WithScratch : ScratchTiles<Length>, public Access {
 public:
  template <class Operand>
  WithScratch(const Operand& tensor, Target target)
      : Access(tensor, target, {this->staging.data(), {this->scales.data(), this->zero_points.data(), Length}}) {}
  WithScratch(const WithScratch&) = delete;
  WithScratch& operator=(const WithScratch&) = delete;
};

/// Decodes `n` elements and encodes them again. `traffic` is that of a side that is plain f32.
QKERN_NOINLINE inline void transfer(Reader& reader, Index from, Writer& writer, Index to, Index n,
                                    Traffic traffic = Traffic::Cached) {
  Tile<float> tile;
  const Index most = reader.is_plain() || writer.is_plain() ? n : tile_length;  // One side needs no tile.
  for (Index done = 0; done < n; done += most) {
    const Index length = lesser(most, n - done);
    float* buffer = writer.destination(to + done, length, tile.data());
    const float* values = reader.read(from + done, length, buffer, writer.is_plain() ? traffic : Traffic::Cached);
    writer.write(to + done, length, values, reader.is_plain() ? traffic : Traffic::Cached);
  }
}

}  // namespace qkern::inline QKERN_ISA::detail
