// The expected values come from dlpack.h, and from what torch 2.16 and numpy 2 put in their capsules.
// tests/litert_test.py passes numpy's own tensors.
#include <qkern/interop/dlpack.hpp>
#include <qkern/kernels/convert/convert.hpp>

#include <doctest/doctest.h>

#include <array>
#include <limits>
#include <string>
#include <vector>

namespace qkern::test {
namespace {

constexpr DLDataType float4_pairs = {17, 4, 2};  // torch.float4_e2m1fn_x2.

/// A shape, and its strides.
struct DlpackLayout {
  Shape shape;
  Dims strides;

  bool operator==(const DlpackLayout&) const = default;
};

Result<AnyView> imported(void* data, DLDataType dtype, DlpackLayout layout) {
  return from_dlpack(DLTensor{data, {kDLCPU, 0}, layout.shape.rank(), dtype, &layout.shape[0], &layout.strides[0], 0});
}

DlpackLayout layout_in(const DLTensor& tensor) {
  const auto rank = static_cast<std::size_t>(tensor.ndim);
  return {std::span(tensor.shape, rank), std::span(tensor.strides, rank)};
}

/// The real values of a view, in row-major order.
std::vector<float> values_in(const Result<AnyView>& tensor) {
  REQUIRE_MESSAGE(tensor.ok(), std::string(tensor.status().message()));
  std::vector<float> values(static_cast<std::size_t>(tensor->info().element_count()));
  REQUIRE(cast(*tensor, view<DataType::Float32>(values, tensor->info().shape)).ok());
  return values;
}

}  // namespace

TEST_SUITE("dlpack") {
  TEST_CASE("a strided tensor with an offset is read in place") {
    std::array<std::int8_t, 8> codes = {0, 1, 2, 3, 4, 5, 6, 7};
    std::array<std::int64_t, 2> shape = {2, 3};
    std::array<std::int64_t, 2> strides = {1, 2};
    const DLTensor tensor{codes.data(), {kDLCPU, 0}, 2, {kDLInt, 8, 1}, shape.data(), strides.data(), 2};
    const auto typed = from_dlpack<ConstView<DataType::QSymmS8>>(tensor, {.scale = 0.5f, .zero_point = 1});
    REQUIRE(typed.ok());
    std::array<float, 6> reals{};
    REQUIRE(dequantize(*typed, view<DataType::Float32>(reals, {2, 3})).ok());
    CHECK(reals == std::array{0.5f, 1.5f, 2.5f, 1.0f, 2.0f, 3.0f});

    const auto erased = from_dlpack(tensor);
    REQUIRE(erased.ok());
    CHECK(erased->info().type == DataType::QAsymmS8);
    CHECK(static_cast<void*>(erased->buffer().data()) == &codes[2]);
    CHECK(erased->buffer().size() == 6);
  }

  TEST_CASE("every built-in type goes there and back") {
    struct Row {
      DataType type;
      int code;
      int bits;
      DataType back = type;
    };
    const std::vector<Row> rows = {
        {DataType::Float32, kDLFloat, 32},
        {DataType::Float16, kDLFloat, 16},
        {DataType::BFloat16, kDLBfloat, 16},
        {DataType::QAsymmU8, kDLUInt, 8},
        {DataType::QAsymmS8, kDLInt, 8},
        {DataType::QSymmS8, kDLInt, 8, DataType::QAsymmS8},
        {DataType::QSymmS16, kDLInt, 16},
        {DataType::QAsymmS16, kDLInt, 16, DataType::QSymmS16},
        {DataType::Signed32, kDLInt, 32},
        {DataType::QAsymmU16, kDLUInt, 16},
        {DataType::QAsymmU4, kDLUInt, 4},
        {DataType::QAsymmS4, kDLInt, 4},
        {DataType::QAsymmU2, kDLUInt, 2},
        {DataType::QAsymmS2, kDLInt, 2},
#if DLPACK_MAJOR_VERSION * 100 + DLPACK_MINOR_VERSION >= 101
        {DataType::Boolean, kDLBool, 8},
        {DataType::Float8E4M3FN, kDLFloat8_e4m3fn, 8},
        {DataType::Float8E4M3FNUZ, kDLFloat8_e4m3fnuz, 8},
        {DataType::Float8E5M2, kDLFloat8_e5m2, 8},
        {DataType::Float8E5M2FNUZ, kDLFloat8_e5m2fnuz, 8},
        {DataType::Float8E8M0, kDLFloat8_e8m0fnu, 8},
        {DataType::Float4E2M1, kDLFloat4_e2m1fn, 4},
#endif
    };
    std::array<std::uint32_t, 15> buffer{};
    for (const DataType type : all_data_types) CHECK(to_dlpack(view(buffer, {type, {3, 5}})).ok());
    for (const Row& row : rows) {
      INFO(std::string(name(row.type)));
      const auto managed = to_dlpack(view(buffer, {row.type, {3, 5}}));
      const DLTensor& tensor = (*managed)->dl_tensor;
      CHECK((tensor.dtype.code == row.code && tensor.dtype.bits == row.bits && tensor.dtype.lanes == 1));
      CHECK((tensor.data == buffer.data() && tensor.byte_offset == 0 && tensor.device.device_type == kDLCPU));
      CHECK((tensor.ndim == 2 && tensor.shape[0] == 3 && tensor.shape[1] == 5));
      CHECK((tensor.strides[0] == 5 && tensor.strides[1] == 1));
      const auto back = from_dlpack(tensor);
      REQUIRE(back.ok());
      CHECK(back->info().type == row.back);
      CHECK(std::ssize(back->buffer()) == (15 * row.bits + 7) / 8);
    }
  }

  TEST_CASE("torch's 4-bit floats come in as pairs on the last axis") {
    // Codes 0 to 15 in order, the low half of a byte first. Their values are those of the OCP's microscaling formats.
    std::array<std::uint8_t, 8> x = {0x10, 0x32, 0x54, 0x76, 0x98, 0xba, 0xdc, 0xfe};
    using Values = std::vector<float>;
    const auto whole = imported(x.data(), float4_pairs, {{2, 4}, {4, 1}});
    CHECK(values_in(whole) == Values{0, 0.5f, 1, 1.5f, 2, 3, 4, 6, 0, -0.5f, -1, -1.5f, -2, -3, -4, -6});
    CHECK(whole->info().shape == Shape{2, 8});
    CHECK(whole->buffer().size() == 8);
    // x[:, 1:3], x[:, 1:2], x.t()[:, :1] and x[0, 3].
    CHECK(values_in(imported(&x[1], float4_pairs, {{2, 2}, {4, 1}})) == Values{1, 1.5f, 2, 3, -1, -1.5f, -2, -3});
    CHECK(values_in(imported(&x[1], float4_pairs, {{2, 1}, {4, 1}})) == Values{1, 1.5f, -1, -1.5f});
    CHECK(values_in(imported(x.data(), float4_pairs, {{4, 1}, {1, 4}})) == Values{0, 0.5f, 1, 1.5f, 2, 3, 4, 6});
    CHECK(values_in(imported(&x[3], float4_pairs, {})) == Values{4, 6});
    CHECK(imported(nullptr, float4_pairs, {{0, 4}, {4, 1}})->info().shape == Shape{0, 8});

    std::array<std::int64_t, 2> shape = {2, 4};
    const DLTensor dense{x.data(), {kDLCPU, 0}, 2, float4_pairs, shape.data(), nullptr, 0};
    CHECK(from_dlpack<ConstView<DataType::Float4E2M1>>(dense)->info().shape == Shape{2, 8});
  }

  TEST_CASE("pairs that no view describes are refused") {
    std::array<std::uint8_t, 8> x{};
    const auto refusal = [&](DLDataType dtype, const DlpackLayout& layout) {
      return std::string(imported(x.data(), dtype, layout).status().message());
    };
    CHECK(refusal(float4_pairs, {{4, 2}, {1, 4}}) ==  // x.t().
          "from_dlpack: tensor: pairs of 4-bit floats need a last stride of 1, but strides are [1, 4]");
    CHECK(refusal(float4_pairs, {{2, 2}, {4, 2}}).ends_with("strides are [4, 2]"));  // x[:, ::2].
    CHECK(refusal(float4_pairs, {{Index{1} << 60}, {1}}).ends_with("overflows"));
    CHECK(refusal(float4_pairs, {{2, 2}, {Index{1} << 62, 1}}).ends_with("overflows"));
    CHECK(refusal({17, 4, 4}, {{2}, {1}}).ends_with("code 17, bits 4 and lanes 4"));
    CHECK(refusal({kDLUInt, 8, 2}, {{2}, {1}}).ends_with("code 1, bits 8 and lanes 2"));
  }

  TEST_CASE("4-bit floats go out in pairs where the rows are whole bytes") {
    struct Row {
      DlpackLayout ours;
      int lanes;
      DlpackLayout theirs = ours;
    };
    const std::vector<Row> rows = {
        {{{2, 8}, {}}, 2, {{2, 4}, {4, 1}}},
        {{{2, 4}, {8, 1}}, 2, {{2, 2}, {4, 1}}},
        {{{1, 4}, {7, 1}}, 2, {{1, 2}, {2, 1}}},
        {{{0, 8}, {}}, 2, {{0, 4}, {4, 1}}},
        {{{2, 3}, {4, 1}}, 1},
        {{{2, 4}, {5, 1}}, 1},
        {{{8, 2}, {1, 8}}, 1},
        {{}, 1},
    };
    std::array<std::uint8_t, 8> x = {0x10, 0x32, 0x54, 0x76, 0x98, 0xba, 0xdc, 0xfe};
    for (const Row& row : rows) {
      const AnyView ours = view(x, {DataType::Float4E2M1, row.ours.shape, {}, row.ours.strides});
      const auto managed = to_dlpack(ours);
      REQUIRE(managed.ok());
      const DLTensor& tensor = (*managed)->dl_tensor;
      CHECK((tensor.dtype.code == 17 && tensor.dtype.bits == 4 && tensor.dtype.lanes == row.lanes));
      CHECK(layout_in(tensor) == row.theirs);
      CHECK(values_in(from_dlpack(tensor)) == values_in(ours));
      CHECK(from_dlpack(tensor)->info().shape == row.ours.shape);
    }
  }

  TEST_CASE("a stride that is never advanced along may be anything") {
    std::array<float, 4> x = {1, 2, 3, 4};
    constexpr DLDataType f32 = {kDLFloat, 32, 1};
    using Limits = std::numeric_limits<Index>;
    // numpy gives -4 for x[::-1] of shape [1, 4], and torch passes on the 2^62 of an as_strided().
    for (const Index any : {Index{-4}, Index{0}, Index{1} << 62, Limits::min(), Limits::max()}) {
      CAPTURE(any);
      CHECK(values_in(imported(x.data(), f32, {{1, 4}, {any, 1}})) == std::vector<float>{1, 2, 3, 4});
      CHECK(values_in(imported(x.data(), f32, {{2, 1, 2, 1}, {1, any, 2, any}})) == std::vector<float>{1, 3, 2, 4});
      CHECK(values_in(imported(nullptr, f32, {{3, 0}, {any, any}})).empty());
      std::uint8_t pair = 0x76;
      CHECK(values_in(imported(&pair, float4_pairs, {{1, 1}, {any, any}})) == std::vector<float>{4, 6});

      const auto managed = to_dlpack(view<DataType::Float32>(x, {1, 4}).with_strides({any, 1}));
      REQUIRE(managed.ok());
      CHECK(layout_in((*managed)->dl_tensor) == DlpackLayout{{1, 4}, {4, 1}});
    }
  }

  TEST_CASE("scalars, empty tensors, and tensors without strides") {
    float value = 3;
    std::array<std::int64_t, 2> shape = {4, 0};
    CHECK(from_dlpack(DLTensor{&value, {kDLCPU, 0}, 0, {kDLFloat, 32, 1}, nullptr, nullptr, 0})->buffer().size() == 4);
    CHECK(from_dlpack(DLTensor{nullptr, {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, shape.data(), nullptr, 0})->info().shape ==
          Shape{4, 0});
    CHECK((*to_dlpack(view<DataType::Float32>(std::span(&value, 1), shape)))->dl_tensor.data == nullptr);
    CHECK((*to_dlpack(view<DataType::Float32>(std::span(&value, 1), {})))->dl_tensor.ndim == 0);
  }

  TEST_CASE("an export keeps its owner until its consumer is done") {
    auto owner = std::make_shared<std::array<float, 2>>();
    const std::weak_ptr<const void> watcher = owner;
    DLManagedTensor* managed = (*to_dlpack(view<DataType::Float32>(*owner, {2}), owner)).release();
    owner.reset();
    CHECK(!watcher.expired());
    managed->deleter(managed);
    CHECK(watcher.expired());
  }

  TEST_CASE("a tensor that runs backwards points at its first element") {
    std::array<float, 3> x = {1, 2, 3};
    const auto exported = to_dlpack(view<DataType::Float32>(x, {3}).with_strides({-1}));
    REQUIRE(exported.ok());
    CHECK((*exported)->dl_tensor.data == &x[2]);
    std::array<float, 3> y{};
    REQUIRE(cast(*from_dlpack((*exported)->dl_tensor), view<DataType::Float32>(y, {3})).ok());
    CHECK(y == std::array<float, 3>{3, 2, 1});
  }

  TEST_CASE("a refusal names its cause") {
    std::array<float, 4> x{};
    std::array<std::int64_t, 3> numbers = {2, -1, Index{1} << 62};
    const auto refusal = [&](void (*change)(DLTensor&)) {
      DLTensor tensor{x.data(), {kDLCPU, 0}, 1, {kDLFloat, 32, 1}, numbers.data(), nullptr, 0};
      change(tensor);
      return std::string(from_dlpack<View<DataType::Float32>>(tensor).status().message());
    };
    CHECK(refusal([](DLTensor&) {}).empty());
    CHECK(refusal([](DLTensor& t) { t.device.device_type = kDLCUDA; }) ==
          "from_dlpack: tensor: device type 2 is not host memory");
    CHECK(refusal([](DLTensor& t) { t.dtype.bits = 64; }).ends_with("no DataType has code 2, bits 64 and lanes 1"));
    CHECK(refusal([](DLTensor& t) { t.dtype.lanes = 4; }).ends_with("lanes 4"));
    CHECK(refusal([](DLTensor& t) { t.dtype.code = kDLInt; }).ends_with("stored as Signed32, and not as Float32"));
    CHECK(refusal([](DLTensor& t) { t.ndim = 9; }).ends_with("ndim must be from 0 to 8, but is 9"));
    CHECK(refusal([](DLTensor& t) { t.ndim = -1; }).ends_with("but is -1"));
    CHECK(refusal([](DLTensor& t) { t.shape = nullptr; }).ends_with("shape is null"));
    CHECK(refusal([](DLTensor& t) { t.shape += 1; }).ends_with("has a negative extent"));
    CHECK(refusal([](DLTensor& t) { t.shape += 2; }).ends_with("overflows"));
    CHECK(refusal([](DLTensor& t) { t.data = nullptr; }).ends_with("data is null"));
    CHECK(refusal([](DLTensor& t) { t.byte_offset = 1; }).ends_with("not aligned to the 4 bytes of Float32"));
    CHECK(to_dlpack(view<DataType::Float32>(x, {5})).status().message() ==
          std::string("to_dlpack: view: the buffer holds 4 elements, but the tensor spans 5"));
  }

#if defined(DLPACK_MAJOR_VERSION)
  TEST_CASE("a versioned tensor carries its flags") {
    std::array<std::uint8_t, 2> packed{};
    CHECK(from_dlpack(**to_dlpack<DLManagedTensorVersioned>(view<DataType::QAsymmU4>(packed, {4}))).ok());

    const auto exported = to_dlpack<DLManagedTensorVersioned>(view<DataType::QAsymmU4>(std::as_const(packed), {4}));
    DLManagedTensorVersioned& managed = **exported;
    CHECK(managed.flags == DLPACK_FLAG_BITMASK_READ_ONLY);
    CHECK(from_dlpack<AnyConstView>(managed).ok());
    const auto refusal = [&] { return std::string(from_dlpack(managed).status().message()); };
    CHECK(refusal().ends_with("read-only; ask for an AnyConstView or a ConstView"));
    managed.flags = DLPACK_FLAG_BITMASK_IS_SUBBYTE_TYPE_PADDED;
    CHECK(refusal().ends_with("4-bit elements are padded, and must be packed"));
    managed.version.major = 2;
    CHECK(refusal().ends_with("major version must be 1, but is 2"));
  }
#endif
}

}  // namespace qkern::test
