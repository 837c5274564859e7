#include <qkern/qkern.hpp>

#include "pin.hpp"

#include <array>
#include <vector>

namespace pin {

using namespace qkern;

static_assert(QKERN_VERSION == QKERN_VERSION_MAJOR * 10000 + QKERN_VERSION_MINOR * 100 + QKERN_VERSION_PATCH);

static_assert(count_up(DataType::Float32, DataType::Float16, DataType::BFloat16, DataType::QAsymmU8, DataType::QAsymmS8,
                       DataType::QSymmS8, DataType::QSymmS16, DataType::QAsymmS16, DataType::Signed32,
                       DataType::Boolean, DataType::QAsymmU16, DataType::QAsymmU4, DataType::QAsymmS4,
                       DataType::QAsymmU2, DataType::QAsymmS2, DataType::Float8E4M3FN, DataType::Float8E4M3FNUZ,
                       DataType::Float8E5M2, DataType::Float8E5M2FNUZ, DataType::Float4E2M1, DataType::Float8E8M0));
static_assert(DataType::User0 == DataType{128} && DataType::User1 == DataType{129} &&
              DataType::User2 == DataType{130} && DataType::User3 == DataType{131});
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
static_assert(DataType::QuantisedAsymm8 == DataType::QAsymmU8 && DataType::QuantisedSymm16 == DataType::QSymmS16);
#pragma GCC diagnostic pop
static_assert(parse_data_type(name(all_data_types[3])) == DataType::QAsymmU8);

static_assert(count_up(Target::Auto, Target::Reference, Target::Sse2, Target::Avx2, Target::Neon, Target::OpenCl));
static_assert(parse_target(name(all_targets[0])) == Target::Reference);
static_assert(Context{}.target == Target::Auto && Context{}.allow_fallback && Context{}.executor == nullptr &&
              Context{}.backend == nullptr);
static_assert(std::is_same_v<decltype(Context::backend), const Backend*>);

// Codecs.
using Int8 = Codec<DataType::QAsymmS8>;
using Narrow = AffineCodec<std::int8_t, -127, 127>;
static_assert(ValidCodec<Int8> && std::string_view(Int8::name) == "QAsymmS8");
static_assert(Narrow::quantized && Narrow::lowest == -127 && Narrow::highest == 127);
static_assert(std::is_same_v<Narrow::Storage, std::int8_t> && std::is_same_v<Narrow::Format, Narrow>);
static_assert(Int8::decode(Int8::encode(1.25f, {0.5f, 3}, rounding::armnn), {0.5f, 3}) == 1.5f);
static_assert(std::is_same_v<StorageOf<DataType::QAsymmS4>, std::uint8_t> && Codec<DataType::QAsymmS4>::bits == 4);

// Rounding.
static_assert(count_up(Scaling::Divide, Scaling::Reciprocal) && count_up(Ties::ToEven, Ties::AwayFromZero));
static_assert(count_up(Rescaling::ThroughFloat, Rescaling::FixedPointDouble, Rescaling::FixedPointSingle,
                       Rescaling::Xnnpack));
static_assert(count_up(Overflow::Saturate, Overflow::NotFinite));
static_assert(count_up(ExponentRounding::Up, ExponentRounding::Nearest, ExponentRounding::Down));
constexpr Rounding rule{.scaling = {}, .ties = {}, .rescaling = {}, .overflow = {}, .exponent = {}};
static_assert(rounding::onnx.ties == rule.ties && rounding::tflite_reference.ties == rounding::armnn.ties &&
              rounding::pytorch.scaling == rounding::xnnpack.scaling);

// Calibration.
using C = Calibration;
static_assert(count_up(C::Precision::Float32, C::Precision::Float64));
static_assert(count_up(C::ZeroPoint::FromMin, C::ZeroPoint::StepsFromMin, C::ZeroPoint::SignedFromMin,
                       C::ZeroPoint::SmallerGap));
static_assert(count_up(C::SmallRange::UnitScale, C::SmallRange::UnitMax, C::SmallRange::UnitIfTiny,
                       C::SmallRange::RaiseMax, C::SmallRange::RaiseScale, C::SmallRange::Stretch));
static_assert(count_up(C::Peak::AtHighest, C::Peak::AtHalfSpan));
constexpr C choice{.precision = {}, .ties = {}, .zero_point = {}, .small_range = {}, .peak = {}, .is_balanced = true};
static_assert(choice.symmetric().is_symmetric && choice.narrow().is_narrow && choice.reduce_range().is_reduced);

void dims(const std::vector<std::size_t>& extents) {
  static_assert(max_rank == 8 && std::is_same_v<Index, std::int64_t>);
  static_assert(Dims().rank() == 0 && Shape{2, 3U} == Dims{2L, 3} && !Dims{1}.truncated());
  Dims list(extents);
  list.push_back(4);
  list[0] = std::as_const(list)[0];
  are<const Index*>(list.begin(), list.end());
}

void quantization(std::span<const float> scales, std::span<const std::int32_t> zero_points,
                  std::span<const std::uint16_t> halves) {
  static_assert(Affine{} == Affine{.scale = 1, .zero_point = 0});
  const Quantization whole = Affine{0.5f, 1};
  const Quantization parts{.scale = 1,
                           .zero_point = 0,
                           .has_axis = true,
                           .axis = 0,
                           .scales = scales,
                           .zero_points = zero_points,
                           .block_size = 0,
                           .f16_scales = halves};
  are<Quantization>(whole, parts, per_axis(0, scales, zero_points), per_block(1, 32, Float16Scales{.bits = halves}));
  are<Calibration>(calibration::onnx, calibration::onnx_static, calibration::tflite, calibration::armnn,
                   calibration::pytorch_dynamic, calibration::pytorch_observer);
}

void views(std::span<float> reals, std::span<std::byte> bytes) {
  constexpr auto f32 = DataType::Float32;
  constexpr TensorInfo info{.type = f32, .shape = {2, 3}, .quantization = {}, .strides = {3, 1}};
  static_assert(info.element_count() == 6 && storage_bytes(info) == 24);

  const View<f32> typed = view<f32>(reals, {2, 3}).with_strides({3, 1});
  const ConstView<f32> read_only = typed;
  const AnyView erased = typed;
  const AnyConstView erased_read_only = erased;
  are<View<f32>>(BasicView<f32, float>(reals, {6}, {}));
  are<AnyView>(view(bytes, info), BasicAnyView<std::byte>(bytes, info));
  are<TensorInfo>(read_only.info(), erased_read_only.info());
  are<std::span<float>>(typed.buffer());
  are<std::span<std::byte>>(erased.buffer());
  static_assert(View<f32>::type == f32 && TensorView<AnyView> && !TensorView<std::span<float>>);
}

void outcomes() {
  static_assert(count_up(StatusCode::Ok, StatusCode::InvalidArgument, StatusCode::Unavailable));
  const Status refusal(StatusCode::Unavailable, "why");
  Result<Affine> value(Affine{});
  const Result<Affine> none(refusal);
  are<bool>(Status().ok(), none.ok(), is_available(Target::Neon));
  are<StatusCode>(refusal.code());
  are<const char*>(none.status().message());
  *value = *none;
  value->scale = none->scale;
  are<Target>(*selected_target({.target = Target::Sse2}));
}

class Serial final : public Executor {
 public:
  Serial() : Executor(default_task_work) {}
  [[nodiscard]] int concurrency() const noexcept override { return 1; }
  void run(int /*count*/, Task task) noexcept override { task(0); }
};

void executors(Executor& executor, Executor::Task task) {
  executor.run(executor.concurrency(), {.function = task.function, .job = task.job});
  are<Index>(executor.least_task_work());
}

}  // namespace pin
