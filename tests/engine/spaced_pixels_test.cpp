#include "support/camera.hpp"
#include "support/groups.hpp"

namespace qkern::test {
namespace {

/// Strides as numpy's slices give them to an image: with spare channels, steps and the ends of wider rows.
Dims sliced_strides(Random& random, const Shape& shape) {
  const Index channel = random.one_in(5) ? 2 : 1;
  const Index pixel = (shape[2] * channel + (random.one_in(3) ? 1 : 0)) * (random.one_in(4) ? 2 : 1);
  return {shape[1] * pixel + (random.one_in(2) ? random.between(1, 9) : 0), pixel, channel};
}

/// An image in any such slice, which may be mirrored or BGR, with a guard page against one of its ends.
Tensor sliced_image(Random& random, DataType type, const Parameters& parameters) {
  const Index width = random.one_in(8) ? random.between(1000, 3000) : random.between(1, 200);
  const Shape shape{random.between(1, width > 200 ? 2 : 12), width, random.one_in(2) ? 3 : random.between(1, 6)};
  Tensor image(type, shape, parameters, random.reversed(shape, sliced_strides(random, shape)),
               GuardedBuffer::Flush(random.below(2)));
  random.fill_with_reals(image, -3, 5);
  return image;
}

}  // namespace

TEST_SUITE("spaced_pixels") {
  TEST_CASE("slices of images give the reference's bytes, and gaps in the output stay as they are") {
    for_trials(150, [](Random& random) {
      const DataType type = random.pick(std::array{DataType::QAsymmU8, DataType::Float16, DataType::Float32});
      const Parameters parameters = type == DataType::QAsymmU8 ? Parameters{{0.04f}, {90}} : Parameters{};
      const Tensor in = sliced_image(random, type, parameters);
      INFO("from ", in.describe());
      const auto require_stage = [&](const auto& descriptor, const auto& kernel) {
        const TensorInfo info = *output_info(in.view().info(), descriptor);
        Tensor out(type, info.shape, parameters, random.one_in(3) ? sliced_strides(random, info.shape) : Dims{});
        require_same_on_all_targets(out,
                                    [&](const Context& c) { return kernel(in.view(), out.view(), descriptor, c); });
      };
      require_stage(Permute(random.order(3)), [](const auto&... a) { return permute(a...); });
      require_stage(Permute{2, 0, 1}, [](const auto&... a) { return permute(a...); });
      require_stage(random.pad(in.shape()), [](const auto&... a) { return pad(a...); });
      require_stage(SelectChannels{in.shape()[2] - 1, 0, 0}, [](const auto&... a) { return select_channels(a...); });

      Tensor codes(
          DataType::QAsymmS8, in.shape(), {{0.05f}, {3}},
          random.one_in(2) ? sliced_strides(random, in.shape()) : strides_in_order(in.shape(), random.order(3)));
      for (const Rounding rule : {rounding::onnx, rounding::tflite_reference}) {
        require_same_on_all_targets(codes, [&](const Context& c) {
          return type == DataType::QAsymmU8 ? requantize(in.view(), codes.view(), rule, c)
                                            : quantize(in.view(), codes.view(), rule, c);
        });
      }
    });
  }

  TEST_CASE("a matrix is transposed from every few of its elements, and into them") {
    for_trials(60, [](Random& random) {
      const DataType type =
          random.pick(std::array{DataType::QAsymmS4, DataType::QAsymmU8, DataType::Float16, DataType::Float32});
      const Shape shape{random.between(1, 3), random.between(1, 300), random.between(1, 300)};
      const auto stepped = [&](const Shape& s) {
        const Index step = random.between(1, 5);
        return Dims{s[1] * s[2] * step, s[2] * step, step};
      };
      Tensor in(type, shape, {}, stepped(shape), GuardedBuffer::Flush(random.below(2)));
      random.fill_with_reals(in, -8, 200);
      const Permute order(random.order(3));
      const Shape turned = output_info(in.view().info(), order)->shape;
      Tensor out(type, turned, {}, stepped(turned), GuardedBuffer::Flush(random.below(2)));
      INFO("from ", in.describe());
      require_same_on_all_targets(out, [&](const Context& c) { return permute(in.view(), out.view(), order, c); });
    });
  }

  TEST_CASE("planes merge into pixels that have gaps") {
    for_trials(40, [](Random& random) {
      const DataType type = random.pick(std::array{DataType::QAsymmU8, DataType::Float16, DataType::Float32});
      const Shape pixels{random.between(1, 3), random.between(1, 3000), random.between(2, 6)};
      const Shape planes{pixels[2], pixels[0], pixels[1]};
      Tensor in(type, planes, {}, random.reversed(planes, {}), GuardedBuffer::Flush(random.below(2)));
      random.fill_with_reals(in, 0, 200);
      Tensor out(type, pixels, {}, sliced_strides(random, pixels));
      require_same_on_all_targets(out, [&](const Context& c) { return permute(in.view(), out.view(), {1, 2, 0}, c); });
    });
  }
}

}  // namespace qkern::test
