#include "choices.hpp"

#include "quantizer.hpp"

#include <armnn/LayerVisitorBase.hpp>

#include <array>
#include <cmath>
#include <limits>
#include <memory>
#include <random>

namespace conformance {
namespace {

struct Range {
  float min;
  float max;
};

/// The edge cases, then ranges of every size. It avoids the standard distributions, which differ between libraries.
std::vector<Range> random_ranges(std::mt19937& engine, std::size_t count) {
  constexpr float huge = std::numeric_limits<float>::max();
  const auto fraction = [&] { return static_cast<float>(engine() >> 8) * 0x1p-24f; };
  std::vector<Range> ranges = {{0, 0}, {-1, 1}, {-huge, huge}};
  while (ranges.size() < count) {
    const int exponent =
        engine() % 2 == 0 ? static_cast<int>(engine() % 14) - 6 : static_cast<int>(engine() % 277) - 149;
    const float size = std::ldexp(0.5f + fraction(), exponent);
    const float part = size * fraction();
    const float tie = size * ((static_cast<float>(engine() % 255) + 0.5f) / 255);  // Of the zero point.
    const std::array<Range, 5> kinds = {{{-part, size}, {-size, size}, {-tie, size - tie}, {0, size}, {part, size}}};
    const Range range = kinds[engine() % kinds.size()];
    ranges.push_back(engine() % 2 == 0 ? range : Range{-range.max, -range.min});
  }
  return ranges;
}

struct InputFinder : armnn::LayerVisitorBase<armnn::VisitorNoThrowPolicy> {
  void VisitInputLayer(const armnn::IConnectableLayer* layer, armnn::LayerBindingId, const char*) override {
    info = layer->GetOutputSlot(0).GetTensorInfo();
  }

  armnn::TensorInfo info;
};

/// What the quantizer makes of a network's input that has this range.
armnn::TensorInfo quantized_input(Range range, armnn::DataType type) {
  using Quantizer = armnn::INetworkQuantizer;
  const armnn::INetworkPtr network = armnn::INetwork::Create();
  armnn::IOutputSlot& input = network->AddInputLayer(0)->GetOutputSlot(0);
  input.Connect(network->AddOutputLayer(0)->GetInputSlot(0));
  input.SetTensorInfo({{1}, armnn::DataType::Float32});

  const std::unique_ptr<Quantizer, void (*)(Quantizer*)> quantizer(Quantizer::CreateRaw(network.get(), {type}),
                                                                   Quantizer::Destroy);
  quantizer->OverrideInputRange(0, range.min, range.max);
  InputFinder finder;
  quantizer->ExportNetwork()->Accept(finder);
  if (finder.info.GetDataType() != type) throw std::runtime_error("the quantizer did not give the input its type");
  return finder.info;
}

Case choice(std::mt19937& engine, const char* dtype, armnn::DataType type, bool is_symmetric) {
  std::vector<Range> ranges;
  std::vector<float> scales;
  std::vector<std::int32_t> zero_points;
  for (const Range range : random_ranges(engine, 25)) {
    const armnn::TensorInfo info = quantized_input(range, type);
    if (info.GetQuantizationScale() == 0) continue;  // It underflowed, and qkern never chooses 0.
    ranges.push_back(range);
    scales.push_back(info.GetQuantizationScale());
    zero_points.push_back(info.GetQuantizationOffset());
  }
  const std::int64_t count = std::ssize(ranges);
  return {.op = "choose_quantization",
          .convention = "armnn",
          .attributes = {{"symmetric", is_symmetric}},
          .inputs = {{"x", make_tensor("f32", {count, 2}, ranges)}},
          .outputs = {{"scale", make_tensor("f32", {count}, scales)},
                      {"zero_point", make_codes(format_named(dtype), zero_points)}}};
}

}  // namespace

std::vector<Case> armnn_choices(std::uint32_t seed) {
  using armnn::DataType;
  std::mt19937 engine(seed);
  return {choice(engine, "u8", DataType::QAsymmU8, false), choice(engine, "i8", DataType::QAsymmS8, false),
          choice(engine, "i8", DataType::QSymmS8, true), choice(engine, "i16", DataType::QSymmS16, true)};
}

}  // namespace conformance
