// These cases keep clear of what Arm NN 20.08 gets wrong: per-axis scales, ties in f16 results, padding at rank 5, a
// Within window over NHWC, and an LRN whose output has its own parameters.
#include "cases.hpp"

#include <armnn/Descriptors.hpp>

#include <array>
#include <cmath>
#include <numeric>
#include <random>
#include <utility>

namespace conformance {
namespace {

using Operand = ArmNn::Operand;

struct Type {
  const char* dtype;
  armnn::DataType armnn;
};

constexpr Type f32{"f32", armnn::DataType::Float32};
constexpr Type f16{"f16", armnn::DataType::Float16};
constexpr Type bf16{"bf16", armnn::DataType::BFloat16};
constexpr Type asymm_u8{"u8", armnn::DataType::QAsymmU8};
constexpr Type asymm_s8{"i8", armnn::DataType::QAsymmS8};
constexpr Type symm_s8{"i8", armnn::DataType::QSymmS8};
constexpr Type symm_s16{"i16", armnn::DataType::QSymmS16};

constexpr std::array quantized_types = {asymm_u8, asymm_s8, symm_s8, symm_s16};
constexpr std::array layer_types = {f32, asymm_u8, asymm_s8, symm_s16};  // Every layer here takes these.

std::vector<unsigned> to_unsigned(const Integers& values) { return {values.begin(), values.end()}; }

/// Makes cases from one stream of random numbers. It avoids the standard distributions, which differ between libraries.
class Maker {
 public:
  Maker(ArmNn& runtime, std::uint32_t seed) : runtime_(runtime), engine_(seed) {}

  Case quantize() {
    const Operand y = operand(pick(quantized_types), shape(between(1, 4)));
    const auto codes = y.tensor.values<float>();
    std::vector<float> near_ties;  // A ninth of them saturate.
    for (const float code : codes) {
      const float steps = std::floor(1.125f * code) + 0.5f - static_cast<float>(y.info.GetQuantizationOffset());
      near_ties.push_back(steps * y.info.GetQuantizationScale());
    }
    Operand x = operand(f32, y.tensor.shape);
    x.tensor = make_tensor("f32", y.tensor.shape, near_ties);
    return finish({.op = "quantize"}, x, y, [](auto& network) { return network.AddQuantizeLayer(); });
  }

  Case dequantize() {
    const Operand x = operand(pick(quantized_types), shape(between(1, 4)));
    const Operand y = operand(pick(std::array{f32, bf16}), x.tensor.shape);
    return finish({.op = "dequantize"}, x, y, [](auto& network) { return network.AddDequantizeLayer(); });
  }

  Case requantize() {
    const Operand x = operand(pick(quantized_types), shape(between(1, 4)));
    Operand y = operand(pick(quantized_types), x.tensor.shape);
    // A ratio that keeps most codes within range, and is often a power of two, which gives ties.
    const float widening =
        std::exp2(static_cast<float>(x.tensor.format->bits) - static_cast<float>(y.tensor.format->bits));
    y.info.SetQuantizationScale(x.info.GetQuantizationScale() * widening * pick(std::array{2.0f, 4.0f, real(0.5f, 3)}));
    return finish({.op = "requantize"}, x, y, [](auto& network) { return network.AddQuantizeLayer(); });
  }

  Case pad() {
    const Type type = pick(layer_types);
    const Operand x = operand(type, shape(between(1, 4)));
    Integers before, after, padded;
    armnn::PadDescriptor descriptor;
    for (const std::int64_t extent : x.tensor.shape) {
      before.push_back(between(0, 3));
      after.push_back(between(0, 3));
      padded.push_back(before.back() + extent + after.back());
      descriptor.m_PadList.emplace_back(before.back(), after.back());
    }
    descriptor.m_PadValue = static_cast<float>(between(-600, 600)) / 4;
    const Operand y = between(0, 1) == 0 ? operand(type, padded) : like(x, padded);
    return finish({.op = "pad",
                   .attributes = {{"mode", "constant"}, {"before", before}, {"after", after}},
                   .inputs = {{"value", make_tensor("f32", {}, std::vector{descriptor.m_PadValue})}}},
                  x, y, [&](auto& network) { return network.AddPadLayer(descriptor); });
  }

  /// Permute takes a mapping, and Transpose its inverse.
  Case reorder(const std::string& op) {
    const Operand x = operand(pick(std::array{f32, f16, bf16, asymm_u8, asymm_s8, symm_s16}), shape(between(1, 5)));
    const Integers& extents = x.tensor.shape;
    Integers axes(extents.size());
    std::iota(axes.begin(), axes.end(), 0);
    for (std::size_t i = 1; i < axes.size(); ++i) std::swap(axes[i], axes[engine_() % (i + 1)]);

    const std::vector<unsigned> places = to_unsigned(axes);
    Integers reordered(extents.size());
    for (std::size_t i = 0; i < places.size(); ++i) {
      op == "permute" ? reordered[places[i]] = extents[i] : reordered[i] = extents[places[i]];
    }
    const armnn::PermutationVector vector(places.data(), static_cast<unsigned>(places.size()));
    return finish({.op = op, .attributes = {{"perm", axes}}}, x, like(x, reordered), [&](auto& network) {
      return op == "permute" ? network.AddPermuteLayer(vector) : network.AddTransposeLayer(vector);
    });
  }

  Case lrn() {
    const Operand x = operand(pick(layer_types), shape(4));
    const bool within = between(0, 2) == 0;
    const bool channels_last = !within && between(0, 1) == 0;
    armnn::NormalizationDescriptor descriptor;
    descriptor.m_NormChannelType =
        within ? armnn::NormalizationAlgorithmChannel::Within : armnn::NormalizationAlgorithmChannel::Across;
    descriptor.m_DataLayout = channels_last ? armnn::DataLayout::NHWC : armnn::DataLayout::NCHW;
    descriptor.m_NormSize = static_cast<std::uint32_t>(between(1, 7));
    descriptor.m_Alpha = real(0.001f, 0.5f);
    descriptor.m_Beta = pick(std::array{0.5f, 0.75f, 1.0f, real(0.2f, 1.3f)});
    descriptor.m_K = real(0.5f, 2);
    return finish({.op = "lrn",
                   .attributes = {{"region", within ? "within" : "across"},
                                  {"layout", channels_last ? "NHWC" : "NCHW"},
                                  {"size", static_cast<double>(descriptor.m_NormSize)},
                                  {"alpha", descriptor.m_Alpha},
                                  {"beta", descriptor.m_Beta},
                                  {"bias", descriptor.m_K}},
                   .tolerance = tolerance_for(x)},
                  x, x, [&](auto& network) { return network.AddNormalizationLayer(descriptor); });
  }

  Case l2_norm() {
    const Operand x = operand(pick(layer_types), shape(4));
    Operand y = x;
    if (is_quantized(y)) y.info.SetQuantizationScale(std::exp2(1 - static_cast<float>(y.tensor.format->bits)));
    const bool channels_last = between(0, 1) == 0;
    armnn::L2NormalizationDescriptor descriptor;
    descriptor.m_DataLayout = channels_last ? armnn::DataLayout::NHWC : armnn::DataLayout::NCHW;
    descriptor.m_Eps = pick(std::array{1e-12f, real(1, 20)});  // The second exceeds many of the sums.
    return finish({.op = "l2_norm",
                   .attributes = {{"axis", channels_last ? 3.0 : 1.0}, {"p", 2.0}, {"epsilon", descriptor.m_Eps}},
                   .tolerance = tolerance_for(x)},
                  x, y, [&](auto& network) { return network.AddL2NormalizationLayer(descriptor); });
  }

 private:
  static bool is_quantized(const Operand& operand) { return operand.tensor.format->is_integer(); }

  /// A normalization's last bits depend on the order of its sums, and can tip a code to its neighbour.
  static Tolerance tolerance_for(const Operand& x) { return is_quantized(x) ? Tolerance{0, 1} : Tolerance{1e-5, 1e-7}; }

  /// Zeros of another shape, with the same type and parameters.
  static Operand like(Operand operand, const Integers& shape) {
    operand.info.SetShape({static_cast<unsigned>(shape.size()), to_unsigned(shape).data()});
    operand.tensor.shape = shape;
    operand.tensor.bytes.assign(operand.tensor.needed_bytes(), 0);
    return operand;
  }

  int between(int low, int high) { return low + static_cast<int>(engine_() % static_cast<unsigned>(high - low + 1)); }
  float real(float low, float high) { return low + (high - low) * static_cast<float>(engine_() >> 8) * 0x1p-24f; }

  template <class Value, std::size_t Count>
  Value pick(const std::array<Value, Count>& choices) {
    return choices[engine_() % Count];
  }

  /// Short axes, and one that may span several vectors and a tail.
  Integers shape(int rank) {
    Integers extents;
    for (int axis = 0; axis < rank; ++axis) extents.push_back(between(1, 4));
    extents[engine_() % extents.size()] = between(1, 70);
    return extents;
  }

  /// Random elements, and random parameters if the type has them.
  Operand operand(const Type& type, const Integers& shape) {
    Operand result = like({{{1}, type.armnn}, {&format_named(type.dtype), {}, {}}}, shape);
    for (std::uint8_t& byte : result.tensor.bytes) byte = static_cast<std::uint8_t>(engine_());
    if (type.armnn == armnn::DataType::Float32) {
      std::vector<float> reals(result.tensor.size());
      for (float& value : reals) value = real(-3, 3);
      result.tensor = make_tensor("f32", shape, reals);
    } else if (is_quantized(result)) {
      const float scale = pick(std::array{0.03125f, 0.1f, real(0.005f, 0.05f)});
      result.info.SetQuantizationScale(type.armnn == armnn::DataType::QSymmS16 ? scale / 256 : scale);
      if (type.armnn == armnn::DataType::QAsymmU8) result.info.SetQuantizationOffset(between(0, 255));
      if (type.armnn == armnn::DataType::QAsymmS8) result.info.SetQuantizationOffset(between(-128, 127));
    }
    return result;
  }

  /// Runs the layer, and completes the case with its operands.
  Case finish(Case test, const Operand& x, Operand y, const ArmNn::AddLayer& add_layer) {
    runtime_.run(add_layer, x, y);
    test.convention = "armnn";
    test.inputs.emplace("x", x.tensor);
    test.outputs.emplace("y", y.tensor);
    const auto describe = [&](const Operand& operand, const std::string& prefix) {
      if (!is_quantized(operand)) return;
      const armnn::TensorInfo& info = operand.info;
      test.inputs.emplace(prefix + "scale", make_tensor("f32", {}, std::vector{info.GetQuantizationScale()}));
      test.inputs.emplace(prefix + "zero_point", make_tensor("i32", {}, std::vector{info.GetQuantizationOffset()}));
    };
    describe(x, "");
    describe(y, is_quantized(x) ? "out_" : "");
    return test;
  }

  ArmNn& runtime_;
  std::mt19937 engine_;
};

}  // namespace

std::vector<Case> armnn_cases(ArmNn& runtime, std::uint32_t seed) {
  Maker make(runtime, seed);
  return {make.quantize(),         make.dequantize(),         make.requantize(), make.pad(),
          make.reorder("permute"), make.reorder("transpose"), make.lrn(),        make.l2_norm()};
}

}  // namespace conformance
