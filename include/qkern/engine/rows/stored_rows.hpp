// The first link of a chain: the rows of an image that lies in memory, with any strides and in any orientation.
#pragma once

#include <qkern/engine/rows/pixel_gatherer.hpp>
#include <qkern/engine/rows/row_maker.hpp>

#include <array>
#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

QKERN_LAZY class LentReader final : public RowReader {
 public:
  static Rows open(const std::byte* first, Index pitch, Index row_bytes, Arena& arena) {
    return {arena.keep(LentReader(first, pitch)), row_bytes, true, pitch};
  }

  const std::byte* read(Index y, std::byte* /*room*/) override { return first_ + y * pitch_; }

 private:
  LentReader(const std::byte* first, Index pitch) : first_(first), pitch_(pitch) {}

  const std::byte* first_;
  Index pitch_;
};

QKERN_LAZY class GatheringReader final : public RowReader {
 public:
  GatheringReader(const InputImage& image, Target target) : gatherer_(image, target) {}

  const std::byte* read(Index y, std::byte* room) override {
    gatherer_.copy(y, 1, room, 0);
    return room;
  }

 private:
  PixelGatherer<Unused...> gatherer_;
};

QKERN_LAZY class TransposingReader final : public BandReader {
 public:
  TransposingReader(const InputImage& image, Target target, Arena& arena)
      : BandReader(gatherer_.band_rows, image.height, image.width * image.pixel_bytes(), 0, arena),
        gatherer_(image, target) {}

 private:
  void make_band(Index first, Index count, std::byte* band, Index pitch) override {
    gatherer_.copy(first, count, band, pitch);
  }

  PixelGatherer<Unused...> gatherer_;
};

/// Makes pixels of the rows of a few planes.
QKERN_LAZY class MergingReader final : public RowReader {
 public:
  using Planes = std::array<Rows, few_channels>;

  MergingReader(const Planes& planes, Index channels, Index element_bytes, Target target, Arena& arena)
      : planes_(planes),
        channels_(channels),
        width_(planes[0].row_bytes / element_bytes),
        copier_(element_bytes, any_reorder_loops_on(target, element_bytes)),
        rooms_(arena.array<std::byte>(channels * planes[0].row_bytes)) {}

  const std::byte* read(Index y, std::byte* room) override {
    for (Index c = 0; c < channels_; ++c) planes_[to_size(c)].copy(y, rooms_ + c * planes_[0].row_bytes);
    copier_(channels_, width_, {room, 1, channels_}, {rooms_, width_, 1});
    return room;
  }

 private:
  Planes planes_;
  Index channels_;
  Index width_;
  MatrixCopier copier_;
  std::byte* rooms_;
};

/// The rows of one image, with one reader for all of its channels.
QKERN_LAZY Rows open_pixels(const InputImage& image, bool may_hold_band, Target target, Arena& arena) {
  const Index row_bytes = image.width * image.pixel_bytes();
  if (image.has_dense_rows()) {
    return LentReader<Unused...>::open(image.data, image.strides.height * image.element_bytes, row_bytes, arena);
  }
  if (may_hold_band && PixelGatherer<Unused...>::transposes(image)) {
    return {arena.keep(TransposingReader<Unused...>(image, target, arena)), row_bytes};
  }
  return {arena.keep(GatheringReader<Unused...>(image, target)), row_bytes};
}

/// The same, with a reader for each plane if that is faster.
QKERN_LAZY Rows open_stored(const InputImage& image, bool may_hold_band, Target target, Arena& arena) {
  const bool has_turned_planes = image.channels > 1 && image.channels <= few_channels &&
                                 (image.strides.width == -1 || (may_hold_band && absolute(image.strides.height) == 1));
  if (!has_turned_planes) return open_pixels<Unused...>(image, may_hold_band, target, arena);
  typename MergingReader<Unused...>::Planes planes{};
  for (Index c = 0; c < image.channels; ++c) {
    planes[to_size(c)] = open_pixels<Unused...>(image.with_channels(c, 1), may_hold_band, target, arena);
  }
  return {arena.keep(MergingReader<Unused...>(planes, image.channels, image.element_bytes, target, arena)),
          image.width * image.pixel_bytes()};
}

/// Takes as much as `open_stored` can, whatever the strides are. That is the most with a reader for each plane.
QKERN_LAZY Rows measure_stored(Index row_bytes, bool may_hold_band, Arena& arena) {
  const Index rows = 1 + (may_hold_band ? PixelGatherer<Unused...>::band_rows : 0);
  arena.array<std::byte>(rows * (row_bytes + 2 * few_channels * cache_line));
  for (Index c = 0; c < few_channels; ++c) arena.array<TransposingReader<Unused...>>(1);
  arena.array<MergingReader<Unused...>>(1);
  return {nullptr, row_bytes};
}

/// The image that a run is given.
QKERN_LAZY class StoredRows final : public RowMaker {
 public:
  StoredRows(const ImageAxes& extents, Index element_bytes, Target target) : RowMaker(extents, element_bytes, target) {}
  StoredRows(const InputImage& image, Target target) : RowMaker(image, image.element_bytes, target) {}

  [[nodiscard]] Rows open(const RowRequest& request, Arena& arena) const override {
    if (request.inputs == nullptr) {
      return measure_stored<Unused...>(request.row_length() * pixel_bytes(), request.may_hold_band, arena);
    }
    return open_stored<Unused...>(shown_by(request), request.may_hold_band, target(), arena);
  }

  [[nodiscard]] Rows open_spaced(const RowRequest& request, Arena& arena) const override {
    if (request.inputs == nullptr || pixel_bytes() != 3) return open(request, arena);
    const InputImage image = shown_by(request);
    if (image.strides.channels != 1 || image.strides.width != 4) return open(request, arena);
    Rows rows = LentReader<Unused...>::open(image.data, image.strides.height, 4 * image.width - 1, arena);
    rows.gap = 1;
    return rows;
  }

 private:
  static InputImage shown_by(const RowRequest& request) {
    return request.inputs->image.only(request.image).part(request.window).turned(request.turn);
  }
};

}  // namespace qkern::inline QKERN_ISA::detail
