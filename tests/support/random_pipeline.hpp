// Random pipelines, beside the same stages run one by one through the public kernels.
#pragma once

#include <qkern/pipeline.hpp>

#include "support/frames.hpp"

#include <deque>
#include <functional>

#define QKERN_CALL(kernel) [](const auto&... arguments) { return qkern::kernel(arguments...); }

namespace qkern::test {

class RandomPipeline {
 public:
  explicit RandomPipeline(Random& random) : random_(random), input_(random_input()), pipeline_(input_.view().info()) {
    infos_.push_back(input_.view().info());
    infos_.back().strides = {};
    if (starts_with_yuv_)
      add_kept(YuvToRgb{.format = random.one_in(2) ? YuvFormat::NV12 : YuvFormat::NV21}, QKERN_CALL(yuv_to_rgb));
    for (int left = random.below(7); left > 0; --left) add_any_stage();
  }

  /// The first difference between the plan's output and the stages', or "".
  std::string difference(const Context& context, Fusion fusion = Fusion::Always) {
    const Result<Plan> plan = pipeline_.plan(context, fusion);
    if (!plan.ok()) return plan.status().message();

    const TensorInfo& info = infos_.back();
    const Dims strides = random_.strides(info.shape);
    Tensor expected(info.type, info.shape, {}, strides);
    Tensor actual(info.type, info.shape, {}, strides);
    const auto view_of = [&](const Tensor& tensor) {
      return AnyView(tensor.view().buffer(), {info.type, info.shape, info.quantization, strides});
    };
    AnyConstView from = input_.view();
    if (const Status status = kernels_.empty() ? pad(from, view_of(expected), {}) : Status(); !status.ok())
      return status.message();
    std::deque<std::vector<std::byte>> buffers;
    for (std::size_t i = 0; i < kernels_.size(); ++i) {
      // The last kernel gets the plan's strides, since a normalization adds in the order of its output's memory.
      const AnyView to = i + 1 == kernels_.size()
                             ? view_of(expected)
                             : AnyView(view(buffers.emplace_back(storage_bytes(infos_[i + 1])), infos_[i + 1]));
      if (const Status status = kernels_[i](from, to, {.target = context.target, .backend = context.backend});
          !status.ok())
        return status.message();
      from = to;
    }

    const GuardedBuffer workspace(plan->workspace_bytes());
    if (const Status status = plan->run(input_.view(), view_of(actual), workspace.bytes()); !status.ok())
      return status.message();
    std::vector<Bits> bits(expected.size());
    for (std::size_t i = 0; i < bits.size(); ++i) bits[i] = expected.bits(i);
    const std::string found = actual.difference(bits);
    return found.empty() ? found
                         : (std::ostringstream() << found << "\nfrom " << input_.describe() << '\n'
                                                 << *plan)
                               .str();
  }

  [[nodiscard]] const Pipeline& pipeline() const { return pipeline_; }

 private:
  using Kernel = std::function<Status(const AnyConstView&, const AnyView&, const Context&)>;

  Tensor random_input() {
    starts_with_yuv_ = random_.one_in(10);
    const bool is_image = random_.one_in(2);
    Shape shape = random_.shape(random_.below(6), 4000);
    if (is_image)
      shape = {random_.between(1, 2), random_.between(1, random_.one_in(4) ? 70 : 12), random_.between(1, 150),
               random_.between(1, 4)};
    if (random_.one_in(12)) {  // One axis that is longer than a pass's patch.
      shape = {1, 1, random_.between(2, 4)};
      shape[random_.below(2)] = random_.one_in(2) ? 192 * random_.between(1, 34) : random_.between(200, 7000);
      if (random_.one_in(3)) std::swap(shape[1], shape[2]);
    }
    if (starts_with_yuv_) shape = {3 * random_.between(1, 6), 2 * random_.between(1, 50)};
    const DataType type = starts_with_yuv_ || random_.one_in(2) ? DataType::QAsymmU8 : random_.type();
    const bool is_plain = starts_with_yuv_ || !random_.one_in(3);
    const Parameters parameters = is_plain ? Parameters{} : random_.any_parameters(type, shape, 200);
    Tensor tensor = spec_of(type).bits >= 8 && random_.one_in(6)
                        ? Tensor(type, shape, parameters, random_.backward_strides(shape))
                        : random_.tensor(type, shape, parameters);
    Random values(random_.below(1000));  // Apart, so that a fuzzer's bytes go to the stages.
    random_.one_in(2) ? values.fill_with_bits(tensor) : values.fill_with_reals(tensor, -20, 260);
    return tensor;
  }

  template <class Descriptor>
  void add(const Descriptor& descriptor, const TensorInfo& out, Kernel kernel) {
    // Some draws are invalid, such as a pad that changes how many scales are needed. The kernels' tests cover those.
    std::vector<std::byte> in_bytes(storage_bytes(infos_.back()));
    std::vector<std::byte> out_bytes(out.element_count() > 30000 ? 0 : storage_bytes(out));
    if (!kernel(view(in_bytes, infos_.back()), view(out_bytes, out), {}).ok()) return;
    pipeline_ << descriptor;
    infos_.push_back(out);
    kernels_.push_back(std::move(kernel));
  }

  template <class Descriptor, class Call>
  void add_yielding(const TensorInfo& out, const Descriptor& descriptor, const Call& call) {
    add(descriptor, out,
        [=](const AnyConstView& x, const AnyView& y, const Context& c) { return call(x, y, descriptor, c); });
  }

  template <class Descriptor, class Call>
  void add_kept(const Descriptor& descriptor, const Call& call) {
    if (const Result<TensorInfo> out = output_info(infos_.back(), descriptor); out.ok())
      add_yielding(*out, descriptor, call);
  }

  void add_conversion(const TensorInfo& in) {
    const DataType type = random_.one_in(2) ? DataType::QAsymmS8 : random_.type();
    const bool is_plain = random_.one_in(2) && spec_of(type).takes_scale();
    const Parameters& parameters =
        parameters_.emplace_back(is_plain ? Parameters{{random_.uniform(0.01, 2)}, {spec_of(type).quantized() ? 1 : 0}}
                                          : random_.unusual(random_.any_parameters(type, in.shape, 8), type));
    const auto has_codes = [](const TensorInfo& info) {
      return spec_of(info.type).quantized() || info.quantization.has_axis || info.quantization.scale != 1 ||
             info.quantization.scale_type != DataType::Float32;
    };
    const TensorInfo out{type, in.shape, parameters.borrowed()};
    const Rounding rule = random_.one_in(5) ? rounding::tflite_reference : random_.pick(presets);
    add(To{type, out.quantization, rule}, out, [=](const AnyConstView& x, const AnyView& y, const Context& c) {
      if (has_codes(in)) return has_codes(out) ? requantize(x, y, rule, c) : dequantize(x, y, rule, c);
      return has_codes(out) ? quantize(x, y, rule, c) : cast(x, y, rule, c);
    });
  }

  void add_camera_stage(const Shape& shape) {
    if (shape.rank() < 3) return;
    const Index height = shape[shape.rank() - 3];
    const Index width = shape[shape.rank() - 2];
    const auto channel = [&] { return random_.between(0, std::max<Index>(shape[shape.rank() - 1] - 1, 0)); };
    const auto interpolation = random_.one_in(3) ? Interpolation::Nearest : Interpolation::Bilinear;
    const Index x = random_.between(0, width / 2);
    const Index y = random_.between(0, height / 2);
    switch (random_.below(9)) {
      case 0: return add_kept(Crop{x, y, random_.between(0, width - x), height - y}, QKERN_CALL(crop));
      case 1: return add_kept(SelectChannels{channel(), channel(), channel()}, QKERN_CALL(select_channels));
      case 2:
      case 3:
        return add_kept(random_resize(random_, {1, random_.between(1, 20), random_.between(1, 130), 1}),
                        QKERN_CALL(resize));
      case 4: return add_kept(Orient{random_.below(4), random_.one_in(2)}, QKERN_CALL(orient));
      case 5: return add_kept(CenterCrop{x + random_.between(1, width + 1), y + 1}, QKERN_CALL(center_crop));
      case 6: return add_kept(PadToMultiple{x + 1, y + 1, Fill::real(3)}, QKERN_CALL(pad_to_multiple));
      case 7: return add_kept(Warp{x + 9, y + 9, random_map(random_, {1, height, width, 1}), {5, 6}}, QKERN_CALL(warp));
      default:
        return add_kept(Letterbox{random_.between(1, 100), random_.between(1, 40), {114, 7, 250, 0}, interpolation},
                        [](const auto&... arguments) { return Status(letterbox(arguments...).status()); });
    }
  }

  void add_any_stage() {
    const TensorInfo in = infos_.back();
    const Shape& shape = in.shape;
    const TensorInfo reals{DataType::Float32, shape};
    const int axis = shape.rank() == 0 ? 0 : random_.one_in(2) ? shape.rank() - 1 : random_.below(shape.rank());
    const auto per_channel = [&](double low, double high) -> std::span<const float> {
      return arrays_.emplace_back(random_.floats(shape.rank() == 0 || random_.one_in(4) ? 1 : shape[axis], low, high));
    };
    const int kind = random_.below(26);
    if (kind < 4)
      return add_yielding(reals, Standardize{axis, per_channel(-5, 130), per_channel(1, 60)}, QKERN_CALL(standardize));
    if (kind < 8) return add_conversion(in);
    if (kind < 12) return add_kept(random_.pad(shape), QKERN_CALL(pad));
    if (kind < 15) return add_kept(Permute(random_.order(shape.rank())), QKERN_CALL(permute));
    if (kind < 18) return add_kept(Reshape{random_.regrouped(shape)}, QKERN_CALL(reshape));
    if (kind < 25) return add_camera_stage(shape);
    add_yielding(reals, LayerNorm{.axis = axis}, QKERN_CALL(layer_norm));
  }

  Random& random_;
  bool starts_with_yuv_ = false;
  Tensor input_;
  Pipeline pipeline_;
  std::vector<TensorInfo> infos_;
  std::vector<Kernel> kernels_;
  std::deque<Parameters> parameters_;
  std::deque<std::vector<float>> arrays_;
};

}  // namespace qkern::test
