#pragma once

#include <qkern/engine/access/block_reader.hpp>
#include <qkern/kernels/convert/checks.hpp>
#include <qkern/kernels/convert_blocks/checks.hpp>
#include <qkern/kernels/convert_blocks/reference.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace qkern::inline QKERN_ISA::detail::driver {

/// `Reader::read`, for a tensor of any type. The reader lasts only this long, since the encoders need the stack.
QKERN_NOINLINE inline const float* read_any(const BlockSource& in, Index position, Index n, float* buffer,
                                            Target target) {
  if (!in.type.is_block()) return WithScratch<Reader>(in, target).read(position, n, buffer);
  read_blocks(in, position, n, buffer, target);
  return buffer;
}

/// Encodes blocks on one thread, in batches that give each lane of the widest target a block of the largest size.
QKERN_LAZY class BlockEncoder {
 public:
  BlockEncoder(const BlockSource& in, const BlockSink& out, std::span<const float> importance, Target target)
      : in_(in), out_(out), importance_(importance), target_(target), size_(out.type.block_size) {}

  static Index batch_for(Index block_size) { return lesser(max_block_size / block_size, 8) * widest_lanes; }

  void run(Index first, Index end) {
    while (first < end) {
      const Index count = lesser(batch_for(size_), end - first);
      const Index whole = count / widest_lanes * widest_lanes;
      whole > 0 ? encode(first, whole) : encode_few(first, count);
      first += whole > 0 ? whole : count;
    }
  }

 private:
  const float* read(Index position, Index n) { return read_any(in_, position, n, values_.data(), target_); }

  void encode(Index first, Index count) {
    const BlockImportance* importance = importance_of(first, count);
    out_.encoding.encode(count, out_.block(first), read(first * size_, count * size_), importance, target_);
  }

  /// The spare lanes get zeros, and their bytes are dropped.
  QKERN_NOINLINE void encode_few(Index first, Index count) {
    const BlockImportance* importance = importance_of(first, count);
    const float* values = read(first * size_, count * size_);
    std::memmove(values_.data(), values, to_size(count * size_) * sizeof(float));
    std::memset(values_.data() + count * size_, 0, to_size((widest_lanes - count) * size_) * sizeof(float));
    Tile<std::uint8_t, widest_lanes * max_block_bytes> blocks;
    out_.encoding.encode(count, blocks.data(), values_.data(), importance, target_);
    std::memcpy(out_.block(first), blocks.data(), to_size(count * out_.type.block_bytes));
  }

  /// It uses `values_`, so it comes before the batch is read.
  const BlockImportance* importance_of(Index first, Index count) {
    if (importance_.empty()) return nullptr;
    const Index row_length = std::ssize(importance_);
    for (Index k = 0; k < larger(count, widest_lanes); ++k) {
      const Index position = (first + lesser(k, count - 1)) * size_;
      const Index column = position % row_length;
      if (out_.encoding.importance == ImportanceUse::ColumnsAndRow) measure_row(position - column, row_length);
      blocks_importance_.data()[k] = {importance_.data() + column, row_mean_square_};
    }
    return blocks_importance_.data();
  }

  /// The sum must keep its order, so it is scalar.
  void measure_row(Index first, Index length) {
    if (first == measured_row_) return;
    float sum = 0;
    for_each_tile(length, [&](Index done, Index n) {
      const float* values = read(first + done, n);
      for (Index i = 0; i < n; ++i) sum += rounded_product(values[i], values[i]);
    });
    measured_row_ = first;
    row_mean_square_ = sum / static_cast<float>(length);
  }

  const BlockSource& in_;
  const BlockSink& out_;
  std::span<const float> importance_;
  Target target_;
  Index size_;
  Index measured_row_ = -1;  // The position of its start.
  float row_mean_square_ = 0;
  Tile<BlockImportance, 8 * widest_lanes> blocks_importance_;
  Tile<float, widest_lanes * max_block_size> values_;
};

QKERN_LAZY void convert_to_blocks(const BlockSource& in, const BlockSink& out, std::span<const float> importance,
                                  Target target, Executor* executor) {
  const Index n = out.info.element_count();
  const Index cost = out.encoding.searches || !importance.empty() ? 8 : 1;
  for_each_share(executor, n / out.type.block_size, widest_lanes, lesser(n, max_elements / 8) * cost,
                 [&](Index first, Index end) { BlockEncoder<>(in, out, importance, target).run(first, end); });
}

QKERN_LAZY void convert_from_blocks(const BlockSource& in, const Sink& out, Target target, Executor* executor) {
  const Traffic traffic = traffic_for(out.info.element_count());
  share_positions(executor, out, 1, [&](Index first, Index end) {
    WithScratch<Writer> writer(out, target);
    Tile<float, 8 * max_block_size> tile;
    const Index most = writer.is_plain() ? end - first : std::ssize(tile.values);
    for (Index position = first; position < end; position += most) {
      const Index n = lesser(most, end - position);
      float* values = writer.destination(position, n, tile.data());
      read_blocks(in, position, n, values, target, writer.is_plain() ? traffic : Traffic::Cached);
      writer.write(position, n, values);
    }
    if (traffic != Traffic::Cached) finish_streams(target);
  });
}

}  // namespace qkern::inline QKERN_ISA::detail::driver

namespace qkern::detail_abi::inline QKERN_HOME {

template <bool MayMakeBlocks>
Status run_convert_blocks(Conversion conversion, const BlockSource& in, const BlockSink& out,
                          [[maybe_unused]] std::span<const float> importance, const Context& context) {
  Checks check(kernel_name(conversion), BlockTypes::Taken);
  if (!check_on_cpu(check, context) || !check.same_shape_operands(in, out, InPlace::Refused) ||
      !check_conversion(check, conversion, in, out) || !check_has_blocks(check, in.type, out.type) ||
      !check.converts(in, out)) {
    return check.status();
  }
  const Target target = check.target();
  if constexpr (MayMakeBlocks) {
    if (!check_importance(check, importance, out)) return check.status();
    if (out.type.is_block()) {
      if (!check_weights(check, in) || check.nothing_to_write()) return check.status();
      if (out.encoding.importance == ImportanceUse::Ignored) importance = {};
      is_simd(target) ? driver::convert_to_blocks(in, out, importance, target, context.executor)
                      : reference::convert_to_blocks(in, out, importance);
      return {};
    }
  }
  if (check.nothing_to_write()) return {};
  is_simd(target) ? driver::convert_from_blocks(in, out, target, context.executor)
                  : reference::convert_from_blocks(in, out);
  return {};
}

QKERN_INSTANTIATE(run_convert_blocks<true>);

}  // namespace qkern::detail_abi::inline QKERN_HOME
