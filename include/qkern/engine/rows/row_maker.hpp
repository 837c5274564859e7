// Image kernels work a row at a time, and each pulls its rows from the one before it. So a chain of them needs a few
// rows of memory, and computes only the pixels that its last link asks for. A kernel's own call is a short chain.
#pragma once

#include <qkern/engine/access/storage.hpp>
#include <qkern/engine/image.hpp>
#include <qkern/engine/rows/arena.hpp>
#include <qkern/engine/stage.hpp>

#include <cstddef>
#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

/// Makes the dense rows of one window of one image, on one thread. It lives in an `Arena`.
class RowReader {
 public:
  /// Row `y` of the window. It is written to `room`, unless the reader can lend it from where it already lies.
  /// Any order of rows works, but going down is fastest.
  virtual const std::byte* read(Index y, std::byte* room) = 0;

 protected:
  ~RowReader() = default;
};

/// A reader, and what its user must know even while the arena is only being measured, and the reader is null.
struct Rows {
  RowReader* reader;
  Index row_bytes;
  bool lends = false;  // If so, every row is lent, for as long as the run lasts, and needs no room.
  Index pitch = 0;     // The bytes from one lent row to the next.
  Index gap = 0;       // The unused bytes between two pixels. Only `open_spaced` leaves any.

  /// From one of a row's `pixels` to the next.
  [[nodiscard]] Index spacing(Index pixels) const { return (row_bytes + gap) / pixels; }

  /// Room for `count` rows, end to end.
  [[nodiscard]] std::byte* rooms(Arena& arena, Index count = 1) const {
    return arena.array<std::byte>(lends ? 0 : count * row_bytes);
  }

  /// Row `y`, for which room number `slot` may be used.
  [[nodiscard]] const std::byte* read(Index y, std::byte* rooms, Index slot = 0) const {
    return reader->read(y, lends ? nullptr : rooms + slot * row_bytes);
  }

  /// The CPU does not foresee a walk down short stretches of a wider image, so this fetches one `rows` below `row`.
  QKERN_INLINE void fetch_ahead(const std::byte* row, Index rows) const {
    if (2 * row_bytes > absolute(pitch) || row_bytes > 16 * cache_line) return;
    for (Index i = 0; i < row_bytes + cache_line - 1; i += cache_line) fetch_line(row, rows * pitch + i);
  }

  /// Leaves row `y` at `to`.
  void copy(Index y, std::byte* to) const {
    if (const std::byte* row = reader->read(y, to); row != to) copy_bytes(to, row, row_bytes);
  }
};

/// What one run of a chain reads.
struct RowInputs {
  InputImage image;
  RunArguments arguments{};
};

/// Where a maker must save memory, whatever that costs in speed.
enum class Thrift : std::uint8_t { None, Rows, RowsAndColumns };

/// What is wanted of a `RowMaker`.
struct RowRequest {
  const RowInputs* inputs;  // Null while a plan measures its workspace: a maker must then ask for the most that it may.
  Index image;
  Rect window;
  Orientation turn{};          // The window is delivered in this orientation. Only a light chain is asked for one.
  bool may_hold_band = false;  // Whether there is room to transpose stored pixels many rows at a time.
  Thrift thrift = Thrift::None;

  [[nodiscard]] RowRequest for_window(const Rect& other) const {
    return {inputs, image, other, turn, may_hold_band, thrift};
  }
  /// The pixels in each row that is delivered.
  [[nodiscard]] Index row_length() const { return turn.swaps ? window.height : window.width; }
};

/// An image that can be made a row at a time, on a SIMD target. It never changes, so threads share it.
class RowMaker : public AnyRowMaker {
 public:
  /// Takes all the memory that the rows will need, but writes none of it. The reader may outlive the request, and must
  /// not refer to a maker that does not.
  [[nodiscard]] virtual Rows open(const RowRequest& request, Arena& arena) const = 0;
  /// The same, for a user that takes pixels of three bytes with a gap of one, which saves a copy of RGBX rows.
  [[nodiscard]] virtual Rows open_spaced(const RowRequest& request, Arena& arena) const { return open(request, arena); }
  /// The rest of a stage whose `RowUse` is `MakesThenFuses`.
  virtual void fuse_rest(Fuser& /*fuser*/) const {}

  [[nodiscard]] const ImageAxes& extents() const { return extents_; }
  [[nodiscard]] Index element_bytes() const { return element_bytes_; }
  [[nodiscard]] Index pixel_bytes() const { return extents_.channels * element_bytes_; }
  [[nodiscard]] Target target() const { return target_; }

 protected:
  RowMaker(const ImageAxes& extents, Index element_bytes, Target target)
      : extents_(extents), element_bytes_(element_bytes), target_(target) {}
  /// With the elements and the target of its source.
  RowMaker(const ImageAxes& extents, const RowMaker& source)
      : RowMaker(extents, source.element_bytes_, source.target_) {}
  ~RowMaker() = default;

 private:
  ImageAxes extents_;
  Index element_bytes_;
  Target target_;
};

/// The latest rows that were read, for a kernel that needs several neighbours at once.
class RowRing {
 public:
  RowRing(const Rows& rows, Index count, Arena& arena)
      : rows_(rows),
        count_(count),
        rooms_(rows.rooms(arena, count)),
        held_(arena.array<Held>(rows.lends ? 0 : count)) {}

  /// Points `to` at `n` rows from `first`, which are no more than the ring holds.
  void read(Index first, Index n, const std::byte** to) {
    if (rows_.lends) {
      for (Index k = 0; k < n; ++k) to[k] = rows_.read(first + k, nullptr);
      return;
    }
    for (; emptied_ < count_; ++emptied_) held_[emptied_].y = -1;
    Held* const held = held_;  // Copies, which the stores cannot alias.
    const Index count = count_;
    for (Index y = first, slot = first % count; y < first + n; ++y, slot = slot + 1 < count ? slot + 1 : 0) {
      if (held[slot].y != y) [[unlikely]]
        held[slot] = {y, rows_.read(y, rooms_, slot)};
      *to++ = held[slot].row;
    }
  }

 private:
  struct Held {
    Index y;
    const std::byte* row;
  };

  Rows rows_;
  Index count_;
  std::byte* rooms_;
  Held* held_;
  Index emptied_ = 0;
};

/// A reader that makes several rows at once, and then hands them out.
class BandReader : public RowReader {
 public:
  const std::byte* read(Index y, std::byte* room) final {
    if (y < first_ || y >= first_ + count_) {
      // A last band that would be short overlaps the one before it.
      first_ = clamped(height_ - most_rows_, 0, y - y % most_rows_);
      count_ = lesser(most_rows_, height_ - first_);
      make_band(first_, count_, band_, pitch_);
    }
    copy_bytes(room, band_ + (y - first_) * pitch_, row_bytes_);
    return room;
  }

 protected:
  /// The band has `most_rows` rows, even where the window has fewer, and each may be overrun by `spare` bytes.
  BandReader(Index most_rows, Index height, Index row_bytes, Index spare, Arena& arena)
      : most_rows_(most_rows),
        height_(height),
        row_bytes_(row_bytes),
        pitch_(pitch_for(row_bytes + spare)),
        band_(arena.array<std::byte>(most_rows * pitch_)) {}
  ~BandReader() = default;

  virtual void make_band(Index first, Index count, std::byte* band, Index pitch) = 0;

 private:
  /// An odd number of cache lines, so that the rows do not compete for a few sets of the cache.
  static Index pitch_for(Index bytes) { return aligned_size(bytes) | cache_line; }

  Index most_rows_;
  Index height_;
  Index row_bytes_;
  Index pitch_;
  std::byte* band_;
  Index first_ = 0;
  Index count_ = 0;
};

}  // namespace qkern::inline QKERN_ISA::detail
