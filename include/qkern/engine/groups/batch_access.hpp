// Reads and writes the pieces of a batch of groups.
#pragma once

#include <qkern/engine/access/reader_writer.hpp>
#include <qkern/engine/groups/batch.hpp>
#include <qkern/engine/reorder/matrix_copier.hpp>

namespace qkern::inline QKERN_ISA::detail::driver {

/// A kernel reads each piece once per pass. A small batch is decoded or transposed only for the first.
QKERN_LAZY class BatchAccess {
 public:
  BatchAccess(const Source& in, const Sink& out, const GroupBatch& batch, Target target)
      : batch_(batch),
        copy_(sizeof(float), reorder_loops_on<sizeof(float)>(target)),
        reader_(in, target),
        writer_(out, target) {}

  [[nodiscard]] bool is_plain() const { return reader_.is_plain() && writer_.is_plain(); }
  /// Whether what a pass leaves at a piece's `destination` is still there in the next.
  [[nodiscard]] bool keeps_results() const { return writer_.is_plain() || keeps_pieces(); }
  /// Whether an `OverlappedLoop` can reduce the next batch while it writes this one.
  [[nodiscard]] bool can_overlap() const { return reader_.is_plain() && batch_.suits_overlap(); }

  /// If so, the same piece of the next batch.
  const float* read_next(const GroupPiece& piece) {
    return reader_.read(piece.position + batch_.distance_to_next(), piece.runs.size(), nullptr);
  }

  QKERN_NOINLINE const float* read(const GroupPiece& piece, bool is_first_pass) {
    if (batch_.is_transposed()) return is_first_pass ? transpose(piece) : buffer_.data();
    if (reader_.is_plain()) return reader_.read(piece.position, piece.runs.size(), nullptr);
    if (is_first_pass || !keeps_pieces()) reader_.read_into(piece.position, piece.runs.size(), buffer_of(piece));
    return buffer_of(piece);
  }

  [[nodiscard]] float* buffer_of(const GroupPiece& piece) {
    return buffer_.data() + (keeps_pieces() ? piece.earlier : 0);
  }

  /// Where to compute a piece's results.
  [[nodiscard]] QKERN_NOINLINE float* destination(const GroupPiece& piece) {
    if (batch_.is_transposed()) return buffer_.data();
    return writer_.destination(piece.position, piece.runs.size(), buffer_of(piece));
  }

  /// The results in the tensor's order, for `write`.
  float* in_order(const GroupPiece& piece, float* results) {
    if (!batch_.is_transposed()) return results;
    const Runs samples = batch_.samples();
    float* ordered = writer_.destination(piece.position, samples.size(), second_half());
    copy_(samples.length, samples.count, matrix_of(ordered, 1, samples.length),
          matrix_of<const float>(results, samples.count, 1));
    return ordered;
  }

  void write(const GroupPiece& piece, const float* ordered) {
    writer_.write(piece.position, piece.runs.size(), ordered);
  }

 private:
  /// Whether each piece has a part of the buffer to itself.
  [[nodiscard]] bool keeps_pieces() const { return batch_.elements() <= batch_elements; }
  [[nodiscard]] float* second_half() { return buffer_.data() + batch_elements / 2; }

  const float* transpose(const GroupPiece& piece) {
    const Runs samples = batch_.samples();
    const float* ordered = reader_.read(piece.position, samples.size(), second_half());
    copy_(samples.length, samples.count, matrix_of(buffer_.data(), samples.count, 1),
          matrix_of(ordered, 1, samples.length));
    return buffer_.data();
  }

  const GroupBatch& batch_;
  MatrixCopier copy_;
  WithScratch<Reader, short_scratch> reader_;
  WithScratch<Writer, short_scratch> writer_;
  Tile<float, batch_elements> buffer_;
};

}  // namespace qkern::inline QKERN_ISA::detail::driver
