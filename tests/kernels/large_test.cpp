// More than 2^31 elements. It needs 5 GB, and minutes on the reference, so `tests/run` leaves it out.
#include "support/random.hpp"

namespace qkern::test {

TEST_SUITE("large") {
  TEST_CASE("positions beyond 32 bits" * doctest::skip(sizeof(void*) < 8)) {
    constexpr Index rows = 32771;
    constexpr Index columns = 65537;
    static_assert(rows * columns > Index{1} << 31);
    const GuardedBuffer first(static_cast<std::size_t>(rows * columns));
    const GuardedBuffer second(static_cast<std::size_t>((rows + 1) * columns));

    // Overlapping rows of one short array make element (r, c) equal to (r + c) % 251.
    std::vector<float> ramp(rows + columns);
    for (std::size_t i = 0; i < ramp.size(); ++i) ramp[i] = static_cast<float>(i % 251);
    const std::vector<std::uint8_t> ramp_codes(ramp.begin(), ramp.end());
    const auto holds_ramp = [&](const GuardedBuffer& buffer, Index height, Index width, Index first_row) {
      for (Index r = 0; r < height; ++r) {
        const std::byte* row = buffer.bytes().data() + (first_row + r) * width;
        if (std::memcmp(row, ramp_codes.data() + r, static_cast<std::size_t>(width)) != 0) return false;
      }
      return true;
    };
    const auto codes = [](const GuardedBuffer& buffer, const Shape& shape) {
      return view(buffer.bytes(), {DataType::QAsymmU8, shape, {.scale = 1}});
    };

    for (const Context& context : contexts()) {
      if (context.target == Target::Reference && from_environment("QKERN_TEST_EFFORT", 1) <= 1) continue;
      INFO("target ", std::string(name(context.target)));
      std::ranges::fill(first.bytes(), std::byte{255});
      const auto matrix = codes(first, {rows, columns});
      REQUIRE(quantize(view<DataType::Float32>(ramp, {rows, columns}).with_strides({1, 1}), matrix, context).ok());
      CHECK(holds_ramp(first, rows, columns, 0));
      REQUIRE(pad(matrix, codes(second, {rows + 1, columns}), {.before = {1, 0}}, context).ok());
      CHECK(holds_ramp(second, rows, columns, 1));
      REQUIRE(permute(matrix, codes(second, {columns, rows}), {1, 0}, context).ok());
      CHECK(holds_ramp(second, columns, rows, 0));
    }
  }
}

}  // namespace qkern::test
