#include "fuzz/kinds.hpp"
#include "support/scaled_weights.hpp"

namespace qkern::fuzz {

/// `pack` of hard weights, or `unpack` of any bytes at all.
Call pack_call(Choices& choose) {
  test::PackedLayout layout = test::random_packed_layout(choose, choose.between(0, choose.one_in(8) ? 5000 : 300));
  Tensor weights = choose_tensor(choose, layout.type, layout.shape, Values::Hard);
  Tensor packed{{DataType::QAsymmU8, {layout.bytes}}, std::vector<std::byte>(static_cast<std::size_t>(layout.bytes))};
  for (std::byte& byte : packed.bytes) byte = static_cast<std::byte>(choose.generator().bits());

  if (auto* nbits = std::get_if<MatMulNBits>(&layout.format)) {
    nbits->bits = static_cast<int>(choose.spoiled(Index{nbits->bits}));
    nbits->block_size = choose.spoiled(nbits->block_size);
    nbits->scale_type = static_cast<DataType>(choose.spoiled(static_cast<Index>(nbits->scale_type)));
  }
  if (auto* nf4 = std::get_if<Nf4>(&layout.format)) nf4->block_size = choose.spoiled(nf4->block_size);

  if (choose.one_in(2)) {
    return {
        .name = "unpack", .in = packed, .out = weights, .kernel = [layout](In in, Out out, Rounding, const Context& c) {
          return layout.unpack(in.buffer(), out, c);
        }};
  }
  std::vector<float> reals = test::hard_weights(choose.generator(), weights.info.element_count(), layout.type);
  if (!reals.empty()) reals.back() = choose.spoiled(reals.back());
  encode(reals, weights.out(), {}, {});
  return {.name = "pack", .in = weights, .out = packed, .kernel = [layout](In in, Out out, Rounding, const Context& c) {
            return layout.pack(in, out.buffer(), c);
          }};
}

}  // namespace qkern::fuzz
