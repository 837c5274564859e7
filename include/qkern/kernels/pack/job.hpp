// A checked call with its format erased, as the reference and the drivers take it.
#pragma once

#include <qkern/engine/tensor.hpp>
#include <qkern/kernels/pack/grid.hpp>

#include <cstddef>
#include <cstdint>

namespace qkern::inline QKERN_ISA::detail::weights {

struct PackJob {
  const Input& in;
  const PackedWeights& out;
  Scheme scheme;
  Grid grid{};
  float global_scale = 1;
  BlockScaling (*choose)(const BlockSummary& block, const Scheme& scheme);
  std::uint8_t (*encode)(float weight, const BlockScaling& scaling, const Scheme& scheme);
  EncodeOne encode_scale = nullptr;
};

struct UnpackJob {
  const ConstPackedWeights& in;
  const Output& out;
  Scheme scheme;
  Grid grid{};
  float global_scale = 1;
  float (*decode)(std::uint8_t code, Affine affine);
  DecodeOne decode_scale = nullptr;
};

/// The codes or the zero points as a tensor, which is addressed by offset alone.
template <class Byte>
Tensor<Byte> code_array(const BorrowedBytes<Byte>& bytes, const Scheme& scheme) {
  static constexpr TensorInfo no_info{};
  return {bytes.data(), static_cast<Index>(bytes.size()), no_info, facts_for(scheme.code_type)};
}

/// The address of a scale.
template <class Byte>
Byte* scale_address(const BorrowedBytes<Byte>& scales, const Scheme& scheme, Index place) {
  return scales.data() + place * facts_for(scheme.scale_type).bytes;
}

}  // namespace qkern::inline QKERN_ISA::detail::weights
