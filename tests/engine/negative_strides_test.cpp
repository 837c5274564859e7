#include "support/random_pipeline.hpp"

#include <qkern/debug.hpp>

namespace qkern::test {

TEST_SUITE("negative_strides") {
  TEST_CASE("the buffer starts at the lowest element") {
    const std::array values = {1.0f, 2.0f, 3.0f, 4.0f, 5.0f, 6.0f};
    std::vector<float> out(6);
    const auto in = view<DataType::Float32>(values, {2, 3});
    REQUIRE(cast(in.with_strides({-3, 1}), view<DataType::Float32>(out, {2, 3})).ok());
    CHECK_EQ(out, std::vector<float>{4, 5, 6, 1, 2, 3});
    REQUIRE(cast(in.with_strides({1, -2}), view<DataType::Float32>(out, {2, 3})).ok());
    CHECK_EQ(out, std::vector<float>{5, 3, 1, 6, 4, 2});
    CHECK_EQ(storage_bytes(in.with_strides({-3, -1}).info()), sizeof values);
  }

  TEST_CASE("each kernel reads an input that goes backwards as it reads a dense copy") {
    for_trials(150, [](Random& random) {
      const DataType type =
          random.pick(std::array{DataType::Float32, DataType::Float16, DataType::QAsymmU8, DataType::QSymmS16});
      const Shape shape = random.one_in(4) ? Shape{random.between(30, 150), random.between(30, 150)}
                                           : random.shape(1 + random.below(4), 6000);
      const Parameters parameters = random.any_parameters(type, shape, 8);
      Tensor in(type, shape, parameters, random.backward_strides(shape), GuardedBuffer::Flush(random.below(2)));
      random.fill_with_reals(in, -3, 5);
      Tensor dense(type, shape, parameters);
      for (std::size_t i = 0; i < in.size(); ++i) dense.set_bits(i, in.bits(i));

      const auto require_alike = [&](Tensor out, const auto& kernel) {
        for (const Context& context : contexts()) {
          if (!kernel(dense.view(), out.view(), context).ok()) return;
          std::vector<Bits> expected;
          for (std::size_t i = 0; i < out.size(); ++i) expected.push_back(out.bits(i));
          out.clear();
          REQUIRE_EQ(std::string(kernel(in.view(), out.view(), context).message()), "");
          REQUIRE_EQ(out.difference(expected), "");
        }
      };
      const auto require_stage = [&](const auto& descriptor) {
        const Result<Plan> plan = (Pipeline(in.view().info()) << descriptor).plan();
        if (!plan.ok()) return;
        const TensorInfo& info = plan->output();
        require_alike(random.tensor(info.type, info.shape, Parameters{}), [&](const AnyView& x, const AnyView& y,
                                                                              const Context& c) {
          const AnyView described(y.buffer(), {info.type, info.shape, info.quantization, y.info().strides});
          return (Pipeline(x.info()) << descriptor).plan(c)->run(x, described);
        });
      };
      const int axis = random.below(shape.rank());
      require_stage(To{DataType::QAsymmS8, {0.1f, 3}, random.one_in(2) ? rounding::onnx : rounding::tflite_reference});
      require_stage(To{DataType::Float32});
      require_stage(Standardize{axis, {1}, {2}});
      require_stage(random.pad(shape));
      require_stage(Permute(random.order(shape.rank())));
      require_stage(SelectChannels{0, 0});
      require_stage(Reshape{random.regrouped(shape)});
      require_stage(LayerNorm{.axis = axis});
      require_stage(Softmax{.axis = axis});
      require_stage(LocalResponseNorm{.size = 3, .axis = axis});
      require_alike(random.tensor(DataType::QAsymmS8, shape, Parameters{}),
                    [](const AnyView& x, const AnyView& y, const Context& c) {
                      return Status(dynamic_quantize(x, y, calibration::onnx, rounding::onnx, c).status());
                    });
      CHECK_EQ(compare(in.view(), dense.view())->mismatches, 0);
    });
  }
}

}  // namespace qkern::test
