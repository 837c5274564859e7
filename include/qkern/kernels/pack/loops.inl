// The table of loops for each format.

#include <qkern/kernels/pack/choose.inl>
#include <qkern/kernels/pack/codes.inl>

template <class Rule>
weights::PackLoops scaled_pack_loops(Rule, Tag) {
  weights::PackLoops loops{.reach = &block_reach_loop<>,
                           .encode = &encode_blocks_loop<typename Rule::Codes, weights::always_divides<Rule>>};
  if constexpr (requires(BlockReaches blocks, weights::Scheme scheme) { scalings_for(Rule{}, blocks, scheme); }) {
    loops.choose = &choose_scalings_loop<Rule>;
  }
  return loops;
}

template <class Rule>
DecodeLoop scaled_decode_loop(Rule, Tag) {
  return weights_loop_of(typename Rule::Codes{});
}
