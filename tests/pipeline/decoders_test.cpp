#include "support/camera.hpp"
#include "support/random_frame.hpp"

namespace qkern::test {

TEST_SUITE("decoders") {
  TEST_CASE("a typed view brings the decoder of its type to each stage that needs it") {
    Random random(1);
    detail::for_each_data_type([&]<DataType Type>() {
      const Shape shape{40, 6};
      Tensor in(Type, shape, random.parameters(Type, shape, 8));
      random.fill_with_reals(in, 0, 4);
      const TensorInfo info = in.view().info();
      const std::span<std::byte> bytes = in.view().buffer();
      const std::span stored(reinterpret_cast<const StorageOf<Type>*>(bytes.data()),
                             bytes.size() / sizeof(StorageOf<Type>));
      const auto typed = view<Type>(stored, shape, info.quantization);
      const Pipeline pipeline = Pipeline(info) << Permute{1, 0} << Standardize{0, {1}, {2}};
      Tensor out(DataType::Float32, {6, 40});
      for (const Fusion fusion : {Fusion::Always, Fusion::Off}) {
        require_same_on_all_targets(out, [&](const Context& context) {
          const Plan plan = *pipeline.plan(context, fusion);
          return context.target == Target::Reference ? plan.run(in.view(), out.view()) : plan.run(typed, out.view());
        });
      }
    });
  }

  TEST_CASE("a plan that starts from a frame decodes its pixels, fused or not") {
    for_trials(10, [](Random& random) {
      const RandomFrame camera(random);
      const Pipeline pipeline = Pipeline(camera.frame.info()) << YuvToRgb{} << Standardize{-1, {1, 2, 3}, {2}};
      Tensor out(DataType::Float32, pipeline.plan()->output().shape);
      for (const Fusion fusion : {Fusion::Always, Fusion::Off}) {
        require_same_on_all_targets(
            out, [&](const Context& context) { return pipeline.plan(context, fusion)->run(camera.frame, out.view()); });
      }
    });
  }
}

}  // namespace qkern::test
