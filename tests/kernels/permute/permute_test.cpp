#include "support/eigen_oracle.hpp"
#include "support/random.hpp"

#include <numeric>

namespace qkern::test {
namespace {

void require_exact_permute(Random& random, DataType type, const Shape& shape, const Dims& order, bool dense) {
  Parameters parameters = random.any_parameters(type, shape);
  Tensor in = dense ? Tensor(type, shape, parameters) : random.tensor(type, shape, parameters);
  random.fill_with_bits(in);

  Shape out_shape = shape;
  Dims inverse = order;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    out_shape[axis] = shape[static_cast<int>(order[axis])];
    inverse[static_cast<int>(order[axis])] = axis;
  }
  if (parameters.block_size > 0) {
    const auto reorder = [grid = parameters.grid(shape), &order]<class T>(std::vector<T>& values) {
      if (values.empty()) return;
      std::ranges::transform(eigen::permute({values.begin(), values.end()}, grid, order), values.begin(),
                             [](double value) { return static_cast<T>(value); });
    };
    reorder(parameters.scales);
    reorder(parameters.scale_bits);
    reorder(parameters.zero_points);
  }
  if (parameters.axis >= 0) parameters.axis = static_cast<int>(inverse[parameters.axis]);
  Tensor out = dense ? Tensor(type, out_shape, parameters) : random.tensor(type, out_shape, parameters);

  eigen::Values bits(in.size());
  for (std::size_t i = 0; i < in.size(); ++i) bits[i] = in.bits(i);
  std::vector<Bits> expected;
  for (const double value : eigen::permute(bits, shape, order)) expected.push_back(static_cast<Bits>(value));

  const Permute by = random.one_in(2) ? Permute(order) : Permute::armnn(inverse);
  INFO("from ", in.describe(), " order ", text(order));
  require_bits(out, expected, [&](const Context& c) { return permute(in.view(), out.view(), by, c); });
}

}  // namespace

TEST_SUITE("permute") {
  TEST_CASE("any type, rank, order and layout") {
    for_trials(600, [](Random& random) {
      const Shape shape = random.shape(random.below(max_rank + 1), 6000);
      require_exact_permute(random, random.type(), shape, random.order(shape.rank()), random.one_in(2));
    });
  }

  TEST_CASE("matrices either side of every tile and vector size") {
    Random random(1);
    for (const DataType type : {DataType::QAsymmS4, DataType::QAsymmU8, DataType::Float16, DataType::Float32}) {
      for (const int rows : {2, 3, 4, 5, 8, 15, 16, 31, 32, 33, 65}) {
        for (const int columns : {7, 16, 17, 63, 64, 65, 131}) {
          require_exact_permute(random, type, {rows, columns}, {1, 0}, true);
          require_exact_permute(random, type, {columns, rows}, {1, 0}, true);
        }
      }
    }
  }

  TEST_CASE("every number of channels, in rows that only just take a vector") {
    Random random(4);
    for (const auto& [type, pixels] :
         {std::pair{DataType::QAsymmU8, 32}, {DataType::Float16, 16}, {DataType::Float32, 8}}) {
      for (int channels = 5; channels <= pixels + 8; ++channels) {
        const int n = std::max(pixels, channels + 1) + random.below(5);
        require_exact_permute(random, type, {2, n, channels}, {0, 2, 1}, true);
        require_exact_permute(random, type, {2, channels, n}, {0, 2, 1}, true);
      }
    }
  }

  TEST_CASE("matrices of many patches, whose rows collide in the cache or start within a line") {
    Random random(2);
    for (const DataType type : {DataType::QAsymmS4, DataType::QAsymmU8, DataType::Float16, DataType::Float32}) {
      for (const Shape& shape :
           {Shape{1, 291, 512}, Shape{1, 2100, 9}, Shape{1, 1031, 40}, Shape{1, 513, 300}, Shape{37, 5, 45}}) {
        require_exact_permute(random, type, shape, {2, 1, 0}, true);
        require_exact_permute(random, type, {shape[2], shape[1], shape[0]}, {2, 1, 0}, true);
      }
    }
  }

  TEST_CASE("a transpose that bypasses the cache, in pieces that start within a line") {
    for (const Index inner : {3, 5}) {
      const Index outer = detail::cache_bytes() / 4 / (inner * 16 * 4) + 64;
      std::vector<std::int32_t> in(static_cast<std::size_t>(inner * 16 * outer));
      std::iota(in.begin(), in.end(), 0);
      for (const Context& context : contexts()) {
        if (context.target == Target::Reference) continue;  // It is slow, and never bypasses the cache.
        std::vector<std::int32_t> out(in.size());
        REQUIRE(permute(view<DataType::Signed32>(in, {inner, 16, outer}),
                        view<DataType::Signed32>(out, {outer, 16, inner}), {2, 1, 0}, context)
                    .ok());
        Index wrong = 0;
        const std::int32_t* element = out.data();
        for (Index i = 0; i < outer; ++i) {
          for (Index j = 0; j < 16; ++j) {
            for (Index k = 0; k < inner; ++k) wrong += *element++ != (k * 16 + j) * outer + i;
          }
        }
        CHECK(wrong == 0);
      }
    }
  }

  TEST_CASE("three channels, either side of the length at which the widest vectors take over") {
    Random random(5);
    for (const DataType type : {DataType::QAsymmU8, DataType::Float16, DataType::Float32}) {
      for (const int pixels : {63, 64, 65, 127, 129, 255, 256, 257, 321}) {
        require_exact_permute(random, type, {2, pixels, 3}, {0, 2, 1}, true);
        require_exact_permute(random, type, {2, 3, pixels}, {0, 2, 1}, true);
      }
    }
  }

  TEST_CASE("runs of every length, along loops of many strips") {
    Random random(3);
    for (const int run : {2, 3, 4, 5, 8, 15, 16, 32, 33, 63, 64, 65, 97, 128, 130, 257, 600}) {
      require_exact_permute(random, DataType::QAsymmU8, {131, 3, run}, {1, 0, 2}, true);
      require_exact_permute(random, DataType::QAsymmU8, {3, 131, run}, {1, 0, 2}, true);
    }
    require_exact_permute(random, DataType::Float32, {2, 3, 1025}, {1, 0, 2}, true);
  }

  TEST_CASE("images with padded rows, to planes and back") {
    for_trials(60, [](Random& random) {
      const Index channels = random.between(2, 20);
      const Index width = random.between(60, 140);
      const DataType type = random.type();
      Tensor image(type, {3, width, channels}, {}, {width * channels + 5, channels, 1});
      Tensor planes(type, {channels, 3, width});
      random.fill_with_bits(image);
      std::vector<Bits> by_pixel(image.size());
      std::vector<Bits> by_plane(image.size());
      for (std::size_t i = 0; i < image.size(); ++i) {
        const auto count = static_cast<std::size_t>(channels);
        by_plane[i % count * (image.size() / count) + i / count] = by_pixel[i] = image.bits(i);
      }
      require_bits(planes, by_plane,
                   [&](const Context& c) { return permute(image.view(), planes.view(), {-1, 0, 1}, c); });
      require_bits(image, by_pixel,
                   [&](const Context& c) { return permute(planes.view(), image.view(), {1, 2, 0}, c); });
    });
  }

  TEST_CASE("Arm NN's mapping is the inverse of an order") {
    CHECK_EQ(output_info({.shape = {2, 3, 4}}, Permute{1, 2, 0})->shape, Shape{3, 4, 2});
    CHECK_EQ(output_info({.shape = {2, 3, 4}}, Permute::armnn({1, 2, 0}))->shape, Shape{4, 2, 3});
  }
}

}  // namespace qkern::test
