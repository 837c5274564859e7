#include "support/crc32.hpp"
#include "support/random.hpp"

#include <qkern/access.hpp>
#include <qkern/debug.hpp>
#include <qkern/pipeline.hpp>

#include <cfenv>

/// The least of three whole numbers, and how far above it each is. Its sizes are awkward on purpose.
template <>
struct qkern::Codec<qkern::DataType::User3> {
  using Storage = std::uint8_t;
  static constexpr const char* name = "Triple";
  static constexpr Index block_size = 3;
  static constexpr Index block_bytes = 4;

  static void encode(const float* values, std::uint8_t* block) {
    block[0] = static_cast<std::uint8_t>(std::min({values[0], values[1], values[2]}));
    for (int i = 0; i < 3; ++i) block[1 + i] = static_cast<std::uint8_t>(static_cast<int>(values[i]) - block[0]);
  }
  static void decode(const std::uint8_t* block, float* values) {
    for (int i = 0; i < 3; ++i) values[i] = static_cast<float>(block[0] + block[1 + i]);
  }
};

namespace qkern::test {
namespace {

struct StoredBlocks {
  DataType type;
  std::uint32_t plain_crc;
  std::uint32_t with_importance_crc;
  std::uint32_t first_row_decoded_crc;
};

#include "kernels/convert_blocks/stored_cases.inl"

/// A tensor of a block type, in guarded memory.
struct BlockTensor {
  BlockTensor(DataType type, const Shape& shape)
      : info{type, shape}, bytes(DataType::QAsymmU8, {storage_bytes(info)}) {}

  [[nodiscard]] AnyView view() const { return {bytes.view().buffer(), info}; }
  [[nodiscard]] std::uint32_t crc() const { return crc32(view().buffer()); }
  [[nodiscard]] std::vector<float> reals() const {
    std::vector<float> values(static_cast<std::size_t>(info.element_count()));
    REQUIRE(dequantize(view(), qkern::view<DataType::Float32>(values, info.shape), {Target::Reference}).ok());
    return values;
  }

  TensorInfo info;
  Tensor bytes;
};

/// Enough blocks to fill a target's lanes, and some over.
Shape shape_in_blocks(Random& random, DataType type) {
  return {random.between(1, 2), random.between(1, 3), block_size(type) * random.between(1, 4)};
}

/// Finite values. Each run of 16 has a magnitude of its own, and may be zeros, constant, of one sign or full of ties.
void fill_with_hard_weights(Random& random, Tensor& tensor) {
  const int reach = tensor.spec().type == DataType::Float16 ? 14 : 126;
  const auto base = static_cast<int>(random.one_in(2) ? -5 : random.between(-reach - 20, reach));
  int kind = 0;
  float size = 0;
  for (std::size_t i = 0; i < tensor.size(); ++i) {
    if (i % 16 == 0 && (i == 0 || random.one_in(3))) {
      kind = random.below(8);
      size = std::ldexp(random.uniform(1, 2), base - (random.one_in(4) ? random.below(30) : 0));
    }
    const float any = random.uniform(-1, 1);
    const std::array choices = {any * 0, 1.0f, std::abs(any), -std::abs(any), std::round(any * 16) / 16};
    tensor.set_bits(i, tensor.encoded(i, size * (kind < 5 ? choices.at(static_cast<std::size_t>(kind)) : any)));
  }
}

BlockTensor random_blocks(Random& random) {
  const DataType type = random.pick(all_block_types);
  BlockTensor blocks(type, shape_in_blocks(random, type));
  const std::vector<float> weights = random.floats(blocks.info.element_count(), -2, 2);
  REQUIRE(quantize(view<DataType::Float32>(weights, blocks.info.shape), blocks.view()).ok());
  return blocks;
}

/// Requires `call(context)` to write the bytes with this CRC, on each target.
template <class Call>
void require_crc(BlockTensor& out, std::uint32_t crc, const Call& call) {
  on_every_target([&](const Context& context) { return out.bytes.clear(), call(context); },
                  [&] { REQUIRE_EQ(out.crc(), crc); });
}

}  // namespace

TEST_SUITE("blocks") {
  constexpr auto f32 = DataType::Float32;

  TEST_CASE("the bytes and the values are ggml's") {
    const auto weights = view<DataType::BFloat16>(stored_weights, {3, 512});
    std::vector<float> importance;
    for (int i = 0; i < 512; ++i) importance.push_back(static_cast<float>(i * 37 % 101) / 16);
    static_assert(stored_blocks.size() == all_block_types.size());
    for (const StoredBlocks& stored : stored_blocks) {
      INFO(std::string(name(stored.type)));
      BlockTensor blocks(stored.type, {3, 512});
      require_crc(blocks, stored.with_importance_crc,
                  [&](const Context& c) { return quantize(weights, blocks.view(), Importance{importance}, c); });
      require_crc(blocks, stored.plain_crc, [&](const Context& c) { return quantize(weights, blocks.view(), c); });

      Tensor row(f32, {512});
      const AnyConstView first_row(blocks.view().buffer(), {stored.type, {512}});
      on_every_target([&](const Context& c) { return row.clear(), dequantize(first_row, row.view(), c); },
                      [&] { REQUIRE_EQ(crc32(row.view().buffer()), stored.first_row_decoded_crc); });
    }
  }

  TEST_CASE("every target writes the reference's bytes, from any real type and layout") {
    for_trials(50, [](Random& random) {
      const DataType type = random.pick(all_block_types);
      const Shape shape = shape_in_blocks(random, type);
      Tensor in = random.tensor(random.pick(std::array{f32, DataType::Float16, DataType::BFloat16}), shape);
      fill_with_hard_weights(random, in);
      const std::vector<float> importance = random.floats(random.one_in(2) ? shape[2] : 0, 0, 9);
      INFO(std::string(name(type)), " from ", in.describe());
      BlockTensor out(type, shape);
      const auto call = [&](const Context& c) { return quantize(in.view(), out.view(), Importance{importance}, c); };
      REQUIRE(call({Target::Reference}).ok());
      require_crc(out, out.crc(), call);
    });
  }

  TEST_CASE("any bytes decode alike on every target, to any type and layout") {
    for_trials(120, [](Random& random) {
      const DataType type = random.pick(all_block_types);
      BlockTensor in(type, shape_in_blocks(random, type));
      const bool avoids_nan = random.one_in(2);
      for (std::size_t i = 0; i < in.bytes.size(); ++i)
        in.bytes.set_bits(i, random.bits() & (avoids_nan ? 0xbb : 0xff));
      const DataType out_type =
          random.pick(std::array{f32, f32, DataType::Float16, DataType::BFloat16, DataType::QAsymmS4});
      Tensor out = random.tensor(out_type, in.info.shape);
      std::vector<Bits> expected;
      for (const float value : in.reals()) expected.push_back(out.encoded(expected.size(), value));
      INFO(std::string(name(type)));
      require_bits(out, expected, [&](const Context& c) {
        return out_type == DataType::QAsymmS4 ? requantize(in.view(), out.view(), c)
                                              : dequantize(in.view(), out.view(), c);
      });
    });
  }

  TEST_CASE("requantizing to a block type is dequantizing and then quantizing") {
    for_trials(20, [](Random& random) {
      const Shape shape{random.between(1, 3), 256};
      BlockTensor blocks(random.pick(all_block_types), shape);
      std::vector<float> reals = random.floats(shape[0] * 256, -2, 2);
      std::vector<std::int8_t> bytes(reals.size());
      const AnyView codes =
          random.one_in(2) ? blocks.view() : view(bytes, {DataType::QSymmS8, shape, {.scale = 0.02f}});
      REQUIRE(quantize(view<f32>(reals, shape), codes).ok());
      REQUIRE(dequantize(codes, view<f32>(reals, shape)).ok());
      BlockTensor out(random.pick(all_block_types), shape);
      REQUIRE(quantize(view<f32>(reals, shape), out.view()).ok());
      require_crc(out, out.crc(),
                  [&](const Context& c) { return requantize(codes, out.view(), rounding::tflite_reference, c); });
    });
  }

  TEST_CASE("a decoder reads any element, and any stretch") {
    for_trials(20, [](Random& random) {
      const BlockTensor blocks = random_blocks(random);
      const std::vector<float> reals = blocks.reals();
      const int first = random.below(static_cast<int>(reals.size()));
      const std::vector<float> expected(reals.begin() + first,
                                        reals.end() - random.below(static_cast<int>(reals.size()) - first));
      for (const Context& context : contexts()) {
        Decoder decoder = *make_decoder(blocks.view(), context);
        REQUIRE_EQ(decoder.seek(first).get(), expected[0]);
        std::vector<float> values(expected.size());
        REQUIRE(decoder.read(values).ok());
        REQUIRE(values == expected);
      }
    });
  }

  TEST_CASE("compare stores the expected values as blocks, and measures the real error") {
    std::vector<float> weights(64, 1.0f);
    weights[0] = weights[32] = -8;  // So that the step is 1.
    weights[40] = 1.25f;
    std::vector<std::uint8_t> bytes(36);
    const auto blocks = view<DataType::GgufQ4_0>(bytes, {2, 32});
    REQUIRE(quantize(view<f32>(weights, {2, 32}), blocks).ok());
    const Comparison with_reals = *compare(blocks, view<f32>(weights, {2, 32}));
    CHECK_EQ(std::tuple(with_reals.count, with_reals.mismatches, with_reals.max_error), std::tuple(64, 0, 0.25));
    CHECK_EQ(compare(view<f32>(weights, {2, 32}), AnyConstView(blocks))->first_index, 40);

    std::vector<std::uint8_t> changed = bytes;
    changed[18 + 2 + 3] += 0x10;  // The code of element 16 + 3 of the second block.
    const Comparison with_blocks = *compare(view(changed, blocks.info()), blocks);
    CHECK_EQ(std::tuple(with_blocks.mismatches, with_blocks.first_index, with_blocks.max_error),
             std::tuple(1, 51, 1.0));
  }

  TEST_CASE("a pipeline reads and writes block types") {
    for_trials(6, [](Random& random) {
      const BlockTensor in = random_blocks(random);
      std::vector<float> halved = in.reals();
      for (float& value : halved) value /= 2;
      BlockTensor out(DataType::GgufQ5_1, in.info.shape);
      REQUIRE(quantize(view<f32>(halved, in.info.shape), out.view()).ok());
      Pipeline pipeline(in.info);
      pipeline << to<f32>() << Standardize{.stddev = {2.0f}} << to<DataType::GgufQ5_1>();
      require_crc(out, out.crc(), [&](const Context& c) { return pipeline.plan(c)->run(in.view(), out.view()); });
    });
    const auto refusal = [](const Pipeline& pipeline) { return std::string(pipeline.plan().status().message()); };
    CHECK_EQ(refusal(Pipeline({DataType::GgufQ8_0, {2, 32}}) << Permute{1, 0}),
             "stage 1, permute: in: GgufQ8_0 is a block type; put a `to` stage first");
    CHECK_EQ(refusal(Pipeline({f32, {2, 33}}) << to<DataType::GgufQ8_0>()),
             "stage 1, to: out: a row of 33 is not whole blocks of 32, as GgufQ8_0 needs");
  }

  TEST_CASE("a block codec of one's own") {
    static_assert(ValidBlockCodec<Codec<DataType::User3>> && ValidBlockCodec<Codec<DataType::GgufQ6_K>>);
    std::vector<float> values(3 * 401);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i % 200);
    for (const Context& context : contexts()) {
      std::vector<std::uint8_t> bytes(4 * 401);
      std::vector<float> back(values.size());
      const auto triples = view<DataType::User3>(bytes, {401, 3});
      REQUIRE(quantize(view<f32>(values, {401, 3}), triples, context).ok());
      CHECK_EQ(std::vector(bytes.begin() + 4, bytes.begin() + 8), std::vector<std::uint8_t>{3, 0, 1, 2});
      REQUIRE(dequantize(triples, view<f32>(back, {401, 3}), context).ok());
      CHECK(back == values);
      CHECK_EQ(compare(triples, view<f32>(values, {401, 3}))->mismatches, 0);
    }
  }

#if defined(FE_UPWARD)
  TEST_CASE("the thread's rounding mode changes no byte") {
    const auto weights = view<DataType::BFloat16>(stored_weights, {3, 512});
    BlockTensor blocks(stored_blocks[7].type, {3, 512});
    require_crc(blocks, stored_blocks[7].plain_crc, [&](const Context& context) {
      std::fesetround(FE_UPWARD);
      const Status status = quantize(weights, blocks.view(), context);
      std::fesetround(FE_TONEAREST);
      return status;
    });
  }
#endif

  TEST_CASE("bad arguments are refused by name, and nothing is written") {
    std::vector<float> x(512, 1.0f);
    std::vector<std::uint8_t> bytes(600, 0x7e);  // Every f16 is NaN.
    const auto blocks = [&](const Shape& shape, const Quantization& q = {}) {
      return view(bytes, {DataType::GgufQ4_0, shape, q});
    };
    const auto refuses = [&](const Status& status, const std::string& message) {
      CHECK_EQ(std::string(status.message()), message);
      CHECK(bytes == std::vector<std::uint8_t>(600, 0x7e));
    };
    const AnyView reals = view<f32>(x, {2, 64});
    refuses(quantize(view<f32>(x, {2, 48}), blocks({2, 48})),
            "quantize: out: a row of 48 is not whole blocks of 32, as GgufQ4_0 needs");
    refuses(quantize(view<f32>(x, {}), blocks({})),
            "quantize: out: a row of 1 is not whole blocks of 32, as GgufQ4_0 needs");
    refuses(quantize(reals, blocks({2, 64}, {.scale = 2})), "quantize: out: GgufQ4_0 takes no scale or zero point");
    refuses(quantize(reals, view<DataType::GgufQ4_0>(bytes, {2, 64}).with_strides({96, 1})),
            "quantize: out: GgufQ4_0 must be dense, but has strides [96, 1]");
    refuses(dequantize(blocks({40, 32}), reals),
            "dequantize: in: the buffer holds 1056 elements, but the tensor spans 1280");
    refuses(dequantize(reals, blocks({2, 64})), "dequantize: in is Float32 and out is GgufQ4_0; use quantize");
    refuses(requantize(blocks({2, 64}), blocks({2, 64})),
            "requantize: in and out overlap, and this kernel cannot work in place");
    refuses(softmax(reals, blocks({2, 64})),
            "softmax: out: GgufQ4_0 is a block type, which this call does not take; see quantize and dequantize");
    refuses(quantize(reals, blocks({2, 64}), Importance{{1.0f, 2.0f}}),
            "quantize: importance has 2 values, but a row has 64");
    refuses(quantize(reals, blocks({2, 64}), Importance{std::vector(64, -1.0f)}),
            "quantize: importance[0] must be finite and at least 0, but is negative");
    refuses(quantize(view<f32>(x, {0, 64}), blocks({0, 64})), "");
    refuses(quantize(reals, view(bytes, {DataType::QAsymmU8, {2, 64}, {1}}), Importance{}),
            "quantize: out: QAsymmU8 is not a block type, so it takes no Importance");
    CHECK_FALSE(make_encoder(blocks({2, 64})).ok());
    for (const Context& context : contexts()) {
      std::vector<std::uint8_t> other(200);
      refuses(requantize(blocks({2, 64}), view<DataType::GgufQ8_0>(other, {2, 64}), context),
              "requantize: in[0, 0] is NaN, but weights must be finite");
      x[127] = -std::numeric_limits<float>::infinity();
      refuses(quantize(reals, blocks({2, 64}), context), "quantize: in[1, 63] is infinite, but weights must be finite");
      refuses(quantize(view<f32>(x, {2, 64}).with_strides({1, 2}), blocks({2, 64}), context),
              "quantize: in[1, 63] is infinite, but weights must be finite");
    }
  }
}

}  // namespace qkern::test
