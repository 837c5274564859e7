// The known-answer tests of the tasks that must give the reference's bytes.
#pragma once

#include <qkern/formats/names.hpp>
#include <qkern/kernels/convert/reference.hpp>
#include <qkern/kernels/select_channels/reference.hpp>
#include <qkern/kernels/standardize/reference.hpp>
#include <qkern/opencl/known_answers/skills.hpp>
#include <qkern/opencl/known_answers/trial.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace qkern::inline QKERN_ISA::detail::ocl {

/// Tests one skill of a general program.
class ExactTrials {
 public:
  ExactTrials(const Runtime& runtime, const Program& program, const Skill& skill)
      : runtime_(runtime), program_(program), skill_(skill) {}

  /// Whether every byte was right.
  Result<bool> run() {
    if (skill_.task == Task::Decode) try_decoding();
    if (skill_.task == Task::Encode) try_encoding();
    if (skill_.task == Task::Standardize) try_standardizing();
    if (skill_.task == Task::Rescale) try_rescaling();
    if (skill_.task == Task::Pad) try_padding();
    if (skill_.task == Task::Permute) try_permuting();
    if (skill_.task == Task::Select) try_selecting();
    return score_.verdict();
  }

 private:
  // The first has whole quads, and a channel for each hard scale. The second has no whole quads, and several tiles.
  static constexpr Shape even_shape{8, 4, 64};
  static constexpr Shape ragged_shape{67, 1, 67};
  static constexpr Shape small_shape{5, 3, 7};

  void try_decoding() {
    try_conversion(HardParameters(skill_.type, even_shape).info(), {DataType::Float32, even_shape}, rounding::onnx);
    try_conversion(HardParameters(skill_.type, ragged_shape, 5).info(), {DataType::Float32, ragged_shape}, {});
  }

  /// These rules hold every value of every member that encoding reads.
  void try_encoding() {
    constexpr Rounding away_and_down{.ties = Ties::AwayFromZero, .exponent = ExponentRounding::Down};
    for (const Rounding& rule : {rounding::onnx, rounding::pytorch}) {
      try_conversion({DataType::Float32, even_shape}, HardParameters(skill_.type, even_shape).info(), rule);
    }
    try_conversion({DataType::Float32, ragged_shape}, HardParameters(skill_.type, ragged_shape, 5).info(),
                   away_and_down);
    if (!facts_for(skill_.type).takes_scale) return;
    for (const DataType half : {DataType::Float16, DataType::BFloat16}) {
      const TensorInfo out{skill_.type, even_shape, Affine{0.3f, 0, half, facts_for(skill_.type).quantized}};
      try_conversion({DataType::Float32, even_shape}, out, rounding::onnx);
      try_conversion({DataType::Float32, even_shape}, out, {.scaling = Scaling::Reciprocal, .input_type = half});
    }
  }

  void try_conversion(const TensorInfo& in, const TensorInfo& out, Rounding rule) {
    attempt<Convert>(nullptr, in, out, rule, reference::convert);
  }

  void try_standardizing() {
    constexpr std::array means = {123.675f, 0.0f, -3e-39f, 1e-44f, 2e-38f, -0.5f, -3e38f, 0x1p-101f};
    const Standardize by{0, means, hard_scales};
    const TensorInfo info{DataType::Float32, even_shape};
    attempt(&by, info, info, {}, [&](const Input& x, const Output& y) { reference::map_reals(x, y, real_map_of(by)); });
  }

  /// Each rounding, to a type of another size.
  void try_rescaling() {
    constexpr std::array<std::int32_t, 8> bias = {0, -7, 1, 0, 2147483647, -1000, -2147483647, 3};
    std::array<std::int32_t, 8> multipliers{};
    std::array<std::int32_t, 8> shifts{};
    for (std::size_t i = 0; i < hard_ratios.size(); ++i) {
      multipliers[i] = hard_ratios[i].multiplier;
      shifts[i] = hard_ratios[i].shift;
    }
    const HardParameters in(skill_.type, even_shape);
    Requantize how{.axis = 0, .multipliers = multipliers, .shifts = shifts, .bias = bias};
    const auto try_with = [&](const Requantize* given, const TensorInfo& out, Rescaling rescaling) {
      attempt(given, in.info(), out, {.rescaling = rescaling}, [&](const Input& x, const Output& y) {
        const IntegerRescaling chosen = integer_rescaling(x, y, given, rescaling);
        reference::requantize(x, y, chosen.how, chosen.rule);
      });
    };
    try_with(&how, {DataType::Signed32, even_shape, {.scale = 1, .zero_point = -5}}, Rescaling::FixedPointDouble);
    how.clamp = {-30000, 20000};
    try_with(&how, {DataType::QAsymmS16, even_shape, {.scale = 1, .zero_point = 9}}, Rescaling::FixedPointSingle);
    try_with(nullptr, {DataType::QAsymmS16, even_shape, {.scale = 0.7f}}, Rescaling::FixedPointDouble);
    if (facts_for(skill_.type).bytes > 1) return;

    // XNNPACK has a rounding of its own for bytes that change their signedness.
    const TensorInfo from = plain(even_shape);
    const DataType other = facts_for(skill_.type).lowest < 0 ? DataType::QAsymmU8 : DataType::QAsymmS8;
    attempt<Requantize>(nullptr, from, {other, even_shape, {.scale = 4, .zero_point = 64}}, rounding::xnnpack,
                        [](const Input& x, const Output& y) {
                          const IntegerRescaling chosen = xnnpack_rescaling(x, y);
                          reference::requantize(x, y, chosen.how, chosen.rule);
                        });
  }

  /// One axis is cropped, and the borders of another are wider than it is.
  void try_padding() {
    for (const PadMode mode : {PadMode::Constant, PadMode::Reflect, PadMode::Symmetric, PadMode::Edge, PadMode::Wrap}) {
      const Pad pad{{-1, 7, 2}, {2, 8, 3}, mode, Fill::real(3)};
      attempt(&pad, plain(small_shape), plain({6, 18, 12}), {},
              [&](const Input& x, const Output& y) { reference::pad(x, y, pad, Transfer::Copy); });
    }
  }

  void try_permuting() {
    const Permute permute{1, 0, 2};
    for (const Shape& shape : {even_shape, ragged_shape, small_shape}) {
      attempt(&permute, plain(shape), plain({shape[1], shape[0], shape[2]}), {},
              [&](const Input& x, const Output& y) { reference::permute(x, y, permute.axes()); });
    }
  }

  void try_selecting() {
    const SelectChannels select{6, 0, 1, 2, 2};
    attempt(&select, plain(small_shape), plain({5, 3, 5}), {},
            [&](const Input& x, const Output& y) { reference::select_channels(x, y, select.channels()); });
  }

  [[nodiscard]] TensorInfo plain(const Shape& shape) const {
    if (!facts_for(skill_.type).takes_scale) return {skill_.type, shape};
    return {skill_.type, shape, {.scale = 1}};
  }

  template <class Descriptor, class Reference>
  void attempt(const Descriptor* descriptor, TensorInfo in, const TensorInfo& out, Rounding rule,
               const Reference& reference) {
    if (!score_.is_perfect()) return;
    // A column-major input makes any operation a transpose.
    if (skill_.traversal == Traversal::Tiles) in.strides = {1, in.shape[0], in.shape[0] * in.shape[1]};
    const Bytes x = inputs_.tensor(in, skill_.task == Task::Encode ? out : in);
    Bytes expected(storage_bytes(out));
    reference(reference_input(x, in), reference_output(expected, out, rule));
    score_.add(answer_of(runtime_, program_, recipe_of(trial_operation(descriptor, in, out, rule)), x),
               [&](const Answer& answer) { return answer.out == expected; });
  }

  /// In a normalization's program, the transforms go beside a normalization that changes nothing, so bytes can be
  /// compared.
  [[nodiscard]] Recipe recipe_of(const Operation& operation) const {
    Recipe alone({&operation, 1}, *operation.in, *operation.out, runtime_.abilities());
    if (skill_.traversal == Traversal::Rows || skill_.traversal == Traversal::Tiles) return alone;
    Arguments arguments = alone.arguments();
    arguments.form.split = skill_.task == Task::Encode ? 0 : arguments.form.transform_count;
    arguments.groups.is_bypassed = 1;
    const TensorInfo reals{DataType::Float32, operation.out->shape};
    const RmsNorm by_groups;
    const LocalResponseNorm by_windows{.size = 1, .beta = 0};
    const Operation norm = skill_.traversal == Traversal::Groups ? trial_operation(&by_groups, reals, reals)
                                                                 : trial_operation(&by_windows, reals, reals);
    return {arguments, alone.tables(), &norm, runtime_.abilities()};
  }

  const Runtime& runtime_;
  const Program& program_;
  Skill skill_;
  HardInputs inputs_;
  Score score_;
};

}  // namespace qkern::inline QKERN_ISA::detail::ocl
