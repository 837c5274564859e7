#include "support/crc32.hpp"
#include "support/random.hpp"
#include "support/scaled_weights.hpp"

namespace qkern::test {
namespace {

struct StoredPacking {
  AnyScaledFormat format;
  Shape shape;
  std::array<std::uint32_t, 3> written;  // From f32, f16 and bf16.
  std::uint32_t read;                    // The first of those, as f32 with no negative zeros.
};

/// As tests/weights/scaled_store.py makes it.
float stored_weight(std::uint32_t i) {
  std::uint32_t noise = (i + 1) * 2654435761U;
  noise = (noise ^ noise >> 15) * 0x2c1b'3c6dU;
  const auto digits = static_cast<float>(static_cast<std::int32_t>(noise) >> 8);
  return i / 64 % 11 == 3 ? 0 : std::ldexp(digits, -23 - 2 * static_cast<int>(i / 48 % 7));
}

std::vector<Bits> bits_in(const Tensor& tensor) {
  std::vector<Bits> bits(tensor.size());
  for (std::size_t i = 0; i < bits.size(); ++i) bits[i] = tensor.bits(i);
  return bits;
}

void check_stored_packing(const StoredPacking& stored, DataType type) {
  const PackedLayout layout(stored.format, type, stored.shape);
  Tensor weights(type, stored.shape);
  for (std::uint32_t i = 0; i < weights.size(); ++i) weights.set_bits(i, weights.encoded(i, stored_weight(i)));
  const GuardedBuffer packed(static_cast<std::size_t>(layout.bytes));
  on_every_target([&](const Context& c) { return layout.pack(weights.view(), packed.bytes(), c); },
                  [&] { REQUIRE_EQ(crc32(packed.bytes()), stored.written.at(static_cast<std::size_t>(type))); });
  if (type != DataType::Float32) return;

  std::vector<float> back(weights.size());
  on_every_target([&](const Context& c) { return layout.unpack(packed.bytes(), view(back, {type, stored.shape}), c); },
                  [&] {
                    for (float& weight : back) weight = weight == 0 ? 0.0f : weight;
                    REQUIRE_EQ(crc32(std::as_bytes(std::span(back))), stored.read);
                  });
}

/// Buffers that must come through every refusal unchanged.
struct PackRefusals {
  std::vector<float> weights = std::vector<float>(128, 1.0f);
  std::vector<std::uint8_t> data = std::vector<std::uint8_t>(128, 7);
  std::vector<float> scales = std::vector<float>(4, 7.0f);
  View<DataType::Float32> matrix = view<DataType::Float32>(weights, {2, 64});
  PackedWeights packed{.data = data, .scales = scales};

  void expect(const Status& status, const std::string& message) const {
    CHECK_EQ(std::string(status.message()), message);
    CHECK_EQ(std::ranges::count(weights, 1.0f) + std::ranges::count(data, 7) + std::ranges::count(scales, 7.0f), 260);
  }
};

}  // namespace

TEST_SUITE("pack") {
  TEST_CASE("the bytes of torchao, ONNX Runtime and bitsandbytes") {
    using enum MxScaleMode;
    const std::vector<StoredPacking> cases = {
#include "kernels/pack/stored_cases.inl"
    };
    for (const StoredPacking& stored : cases) {
      INFO("case ", &stored - cases.data());
      for (const DataType type : {DataType::Float32, DataType::Float16, DataType::BFloat16}) {
        INFO(std::string(name(type)));
        check_stored_packing(stored, type);
      }
    }
  }

  TEST_CASE("every target packs as the reference does, for any format, type and layout") {
    for_trials(200, [](Random& random) {
      const PackedLayout layout = random_packed_layout(random, random.between(1, 7000));
      Tensor dense(layout.type, layout.shape);
      Tensor in(layout.type, layout.shape, {}, random.one_in(2) ? Dims{} : random.backward_strides(layout.shape));
      const std::vector<float> weights = hard_weights(random, static_cast<Index>(in.size()), layout.type);
      for (std::size_t i = 0; i < in.size(); ++i) {
        dense.set_bits(i, dense.encoded(i, weights[i]));
        in.set_bits(i, dense.bits(i));
      }
      INFO("format ", layout.format.index(), " from ", in.describe());

      std::vector<std::byte> expected(static_cast<std::size_t>(layout.bytes));
      REQUIRE(layout.pack(dense.view(), expected, {.target = Target::Reference}).ok());
      const GuardedBuffer packed(expected.size(),
                                 random.one_in(4) ? GuardedBuffer::Flush::Start : GuardedBuffer::Flush::End);
      on_every_target(
          [&](const Context& context) {
            std::ranges::fill(packed.bytes(), std::byte{0xff});  // So a byte that is left unwritten differs.
            return layout.pack(in.view(), packed.bytes(), context);
          },
          [&] { REQUIRE_EQ(std::ranges::mismatch(expected, packed.bytes()).in1 - expected.begin(), layout.bytes); });
    });
  }

  TEST_CASE("every target unpacks any bytes as the reference does") {
    for_trials(150, [](Random& random) {
      const PackedLayout layout = random_packed_layout(random, random.between(1, 7000));
      const GuardedBuffer packed(static_cast<std::size_t>(layout.bytes));
      for (std::byte& byte : packed.bytes()) byte = static_cast<std::byte>(random.bits());
      if (!random.one_in(3)) {  // Moderate scales, which every target's loops take. The codes stay as they are.
        const PackedWeights arrays = layout.arrays_in(packed.bytes());
        for (const std::span<std::byte> scales : {arrays.scales, arrays.global_scale}) {
          for (std::byte& byte : scales) byte = (byte & std::byte{0x8f}) | std::byte{0x30};
        }
      }
      const DataType type = random.pick(std::array{DataType::Float32, DataType::Float16, DataType::BFloat16});
      const Tensor expected(type, layout.shape);
      REQUIRE(layout.unpack(packed.bytes(), expected.view(), {.target = Target::Reference}).ok());
      Tensor out = random.tensor(type, layout.shape);
      INFO("format ", layout.format.index());
      require_bits(out, bits_in(expected),
                   [&](const Context& context) { return layout.unpack(packed.bytes(), out.view(), context); });
    });
  }

  TEST_CASE("each fp8 block of a wide matrix has the scale of its own peak") {
    constexpr Index columns = 17 * 128;
    std::vector<float> weights(256 * columns);
    std::vector<float> expected(2 * 17);
    for (std::size_t block = 0; block < expected.size(); ++block) {
      expected[block] = static_cast<float>(block + 1);
      weights[(block / 17 * 128 + block * 3) * std::size_t{columns} + block % 17 * 128 + block] =
          -448 * expected[block];
    }
    std::vector<std::uint8_t> data(weights.size());
    std::vector<float> scales(expected.size());
    std::vector<float> back(weights.size());
    const PackedWeights packed{.data = data, .scales = scales};
    const Context context{};  // The reference would be slow, and has no wide case.
    REQUIRE(pack(view<DataType::Float32>(weights, {256, columns}), packed, Fp8Block{}, context).ok());
    REQUIRE(unpack(packed, view<DataType::Float32>(back, {256, columns}), Fp8Block{}, context).ok());
    CHECK_EQ(scales, expected);
    CHECK((back == weights));
  }

  TEST_CASE("zeros stay zeros where torchao would make them NaN") {
    std::vector<float> zeros(16);
    zeros[1] = -0.0f;
    std::vector<std::uint8_t> data(16);
    std::array<std::uint8_t, 1> scale{};
    std::array<float, 1> wide_scale{};
    const auto in = view<DataType::Float32>(zeros, {1, 16});
    on_every_target([&](const Context& c) { return pack(in, {data, wide_scale}, Fp8PerRow{}, c); },
                    [&] { CHECK((data[0] == 0 && data[1] == 0x80 && wide_scale[0] == 0)); });
    on_every_target([&](const Context& c) { return pack(in, {data, scale, {}, wide_scale}, NvFp4{}, c); },
                    [&] { CHECK((data[0] == 0x80 && data[1] == 0 && scale[0] == 0x08 && wide_scale[0] == 0)); });
  }

  TEST_CASE("the shapes of the arrays") {
    const PackedInfo nbits = *packed_info({3, 70}, MatMulNBits{.block_size = 32});
    CHECK_EQ(text(nbits.data.shape) + text(nbits.scales.shape) + text(nbits.zero_points.shape),
             "[3 3 16 ][3 3 ][3 2 ]");
    CHECK_EQ(storage_bytes(nbits.global_scale), 0);
    CHECK_EQ(text(packed_info({5, 256, 384}, Fp8Block{})->scales.shape), "[5 2 3 ]");
    CHECK_EQ(text(packed_info({576, 7168}, Fp8Block{})->scales.shape), "[5 56 ]");
    CHECK_EQ(text(packed_info({3, 43}, Nf4{})->data.shape), "[65 1 ]");
    CHECK_EQ(storage_bytes(packed_info({0, 16}, NvFp4{})->global_scale), 4);
  }

  TEST_CASE("no weights") {
    std::vector<float> none;
    std::array global_scale = {1.0f};
    for (const Shape& shape : {Shape{0, 32}, Shape{3, 0}}) {
      const auto weights = view<DataType::Float32>(none, shape);
      on_every_target([&](const Context& c) { return pack(weights, {.global_scale = global_scale}, NvFp4{}, c); },
                      [&] { CHECK_EQ(global_scale[0], 0); });
      CHECK(pack(weights, {}, Int8PerRow{}).ok());
      CHECK(unpack({}, weights, Nf4{}).ok());
    }
  }

  TEST_CASE("weights that are not finite are refused before anything is written") {
    for_trials(40, [](Random& random) {
      const PackedLayout layout = random_packed_layout(random, random.between(1, 5000));
      Tensor in = random.tensor(layout.type, layout.shape);
      random.fill_with_reals(in, -1, 1);
      const auto place =
          static_cast<std::size_t>(random.one_in(2) ? random.between(0, std::ssize(in) - 1) : std::ssize(in) - 1);
      const bool is_nan = random.one_in(2);
      in.set_bits(place, in.encoded(place, is_nan ? std::nanf("") : -HUGE_VALF));
      const std::string ending = std::to_string(in.coordinate(place, layout.shape.rank() - 1)) +
                                 (is_nan ? "] is NaN" : "] is infinite") + ", but weights must be finite";
      std::vector<std::byte> packed(static_cast<std::size_t>(layout.bytes), std::byte{7});
      for (const Context& context : contexts()) {
        const std::string message = layout.pack(in.view(), packed, context).message();
        INFO(message);
        REQUIRE((message.starts_with("pack: in[") && message.ends_with(ending)));
        REQUIRE_EQ(std::ranges::count(packed, std::byte{7}), layout.bytes);
      }
    });
  }

  TEST_CASE_FIXTURE(PackRefusals, "shapes that are not whole blocks") {
    const auto shaped = [&](const Shape& shape) { return view<DataType::Float32>(weights, shape); };
    expect(pack(shaped({2, 48}), packed, MxFp4{}), "pack: in: a row of 48 is not whole blocks of 32");
    expect(unpack(packed, shaped({8, 8}), NvFp4{}), "unpack: out: a row of 8 is not whole blocks of 16");
    expect(pack(shaped({128}), packed, Fp8Block{}), "pack: in: shape [128] must have at least two axes");
    expect(pack(shaped({}), packed, Fp8PerRow{}), "pack: in: shape [] must have at least one axis");
    expect(packed_info({2, 48}, MxFp4{}).status(), "packed_info: weights: a row of 48 is not whole blocks of 32");
    expect(packed_info({Index{1} << 59, 1}, MatMulNBits{}).status(),
           "packed_info: data: the size of shape [576460752303423488, 1, 64] overflows");
  }

  TEST_CASE_FIXTURE(PackRefusals, "settings and types that a format does not have") {
    expect(pack(matrix, packed, MatMulNBits{.bits = 2}), "pack: bits must be 4 or 8, but is 2");
    expect(unpack(packed, matrix, MatMulNBits{.block_size = 48}),
           "unpack: block_size must be a power of two from 16 to 256, but is 48");
    expect(pack(matrix, packed, Nf4{16}), "pack: block_size must be a power of two from 32 to 4096, but is 16");
    expect(pack(matrix, packed, MatMulNBits{.scale_type = DataType::Float8E8M0}),
           "pack: scale_type must be Float32, Float16 or BFloat16");
    expect(pack(matrix, packed, MatMulNBits{.scale_type = DataType::Float16}),
           "pack: Float16 scales need Float16 weights, but in is Float32");
    expect(unpack(packed, view(weights, {DataType::Signed32, {2, 64}}), Nf4{}),
           "unpack: out must be Float32, Float16 or BFloat16, but is Signed32");
  }

  TEST_CASE_FIXTURE(PackRefusals, "arrays that are short, missing, surplus or overlapping") {
    expect(pack(matrix, {std::span(data).first(63), scales}, MxFp4{}),
           "pack: data: the buffer holds 63 bytes, but must hold 64 for shape [2, 64]");
    expect(unpack(packed, matrix, NvFp4{}),
           "unpack: global_scale: the buffer holds 0 bytes, but must hold 4 for shape []");
    expect(unpack({data, scales, data}, matrix, MatMulNBits{.is_symmetric = true}),
           "unpack: zero_points is given, but the format has none");
    expect(pack(matrix, {data, std::span(data).subspan(63)}, MxFp4{}), "pack: data and scales overlap");
    expect(pack(matrix, {weights, scales}, MxFp4{}), "pack: data and in overlap");
    expect(unpack({data, weights}, matrix, MxFp4{}), "unpack: scales and out overlap");
  }
}

}  // namespace qkern::test
