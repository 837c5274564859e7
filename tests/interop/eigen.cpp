// The expected values are Eigen's own indexing and casts.
#include <qkern/interop/eigen_tensor.hpp>
#include <qkern/kernels/convert/convert.hpp>

#include <doctest/doctest.h>

#include <array>
#include <limits>
#include <string>

namespace qkern::test {
namespace {

using RowMatrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
template <class Scalar>
using MatrixOf = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;

/// Gives each element a value of its own, which is a whole number of quarters.
template <class Object>
Object numbered(Object object) {
  for (Eigen::Index i = 0; i < object.size(); ++i) object.data()[i] = static_cast<float>(i - 40) / 4;
  return object;
}

/// Whether a kernel reads the object, in place, as Eigen indexes it.
template <class Object>
bool is_read_in_place(Object&& object) {
  const auto in = from_eigen(object);
  RowMatrix copy(object.rows(), object.cols());
  const auto out =
      view<DataType::Float32>(std::span(copy.data(), static_cast<std::size_t>(copy.size())), in.info().shape);
  bool same = in.buffer().data() == object.data() && cast(in, out).ok();
  for (Eigen::Index i = 0; i < object.rows(); ++i) {
    for (Eigen::Index j = 0; j < object.cols(); ++j) same = same && copy(i, j) == object(i, j);
  }
  return same;
}

template <class Value>
std::string message_of(const Result<Value>& result) {
  return result.status().message();
}

}  // namespace

TEST_SUITE("eigen") {
  TEST_CASE_TEMPLATE("matrices and their parts are viewed in place", Matrix, Eigen::MatrixXf, RowMatrix) {
    Matrix m = numbered(Matrix(5, 37));
    CHECK(is_read_in_place(m));
    CHECK(is_read_in_place(m.block(1, 2, 3, 33)));
    CHECK(is_read_in_place(m.block(1, 2, 0, 3)));
    CHECK(is_read_in_place(m.transpose()));
    CHECK(is_read_in_place(m.row(3)));
    CHECK(is_read_in_place(m.col(3)));
    CHECK(is_read_in_place(m.diagonal()));
    CHECK(is_read_in_place(m.array()));
    CHECK(is_read_in_place(Eigen::Map<Matrix, 0, Eigen::Stride<20, 3>>(m.data(), 4, 6)));
    CHECK(from_eigen(m).info().shape == Shape{5, 37});
    CHECK(from_eigen(m.row(3)).info().shape == Shape{37});
    CHECK(from_eigen(m.bottomRightCorner(2, 2)).buffer().back() == m(4, 36));
    static_assert(std::is_same_v<decltype(from_eigen(m.row(0))), View<DataType::Float32>>);
    static_assert(std::is_same_v<decltype(from_eigen(std::as_const(m).row(0))), ConstView<DataType::Float32>>);
  }

  TEST_CASE("a kernel writes a block, with parameters per row, and leaves the rest") {
    const RowMatrix reals = numbered(RowMatrix(2, 35));
    MatrixOf<std::int8_t> codes = MatrixOf<std::int8_t>::Constant(4, 37, 99);
    const std::array scales = {0.25f, 0.125f};
    REQUIRE(
        quantize(from_eigen(reals), from_eigen<DataType::QSymmS8>(codes.block(1, 1, 2, 35), per_axis(0, scales))).ok());
    for (int i = 0; i < 4; ++i) {
      for (int j = 0; j < 37; ++j) {
        const bool is_inside = 1 <= i && i <= 2 && 1 <= j && j <= 35;
        CHECK(codes(i, j) == (is_inside ? ((i - 1) * 35 + j - 41) * i : 99));
      }
    }
  }

  TEST_CASE_TEMPLATE("Eigen's own scalars hold the same bits", Scalar, Eigen::half, Eigen::bfloat16, bool) {
    Eigen::MatrixXf reals = numbered(Eigen::MatrixXf(9, 11));
    reals(0, 0) = 1.0f / 3;
    MatrixOf<Scalar> narrow(9, 11);
    Eigen::MatrixXf wide(9, 11);
    REQUIRE(cast(from_eigen(reals), from_eigen(narrow)).ok());
    REQUIRE(cast(from_eigen(narrow), from_eigen(wide)).ok());
    const auto mapped = to_eigen<MatrixOf<Scalar>>(AnyConstView(from_eigen(narrow)));
    REQUIRE(mapped.ok());
    for (int i = 0; i < 9; ++i) {
      for (int j = 0; j < 11; ++j) {
        const auto expected = static_cast<float>(static_cast<Scalar>(reals(i, j)));
        CHECK(static_cast<float>((*mapped)(i, j)) == expected);
        CHECK(wide(i, j) == expected);
      }
    }
  }

  TEST_CASE("a map that runs backwards can be read, but not written or mapped again") {
    Eigen::Vector3f x(1, 2, 3);
    Eigen::Vector3f y;
    Eigen::Map<Eigen::Vector3f, 0, Eigen::InnerStride<>> reversed(&x[2], Eigen::InnerStride<>(-1));
    REQUIRE(cast(from_eigen(reversed), from_eigen(y)).ok());
    CHECK(y == Eigen::Vector3f(3, 2, 1));
    CHECK(cast(from_eigen(y), from_eigen(reversed)).message() ==
          std::string("cast: out: strides [-1] must not be negative"));
    CHECK(to_eigen<Eigen::VectorXf>(from_eigen(reversed)).status().message() ==
          std::string("to_eigen: view: strides [-1] must not be negative for Eigen"));
  }

  TEST_CASE("a stride that Eigen never steps along may be anything") {
    std::array<float, 3> x = {1, 2, 3};
    using Strides = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
    for (const Eigen::Index any : {Eigen::Index{-3}, std::numeric_limits<Eigen::Index>::max()}) {
      CAPTURE(any);
      CHECK(is_read_in_place(Eigen::Map<RowMatrix, 0, Strides>(x.data(), 1, 3, Strides(any, 1))));
      CHECK(is_read_in_place(Eigen::Map<RowMatrix, 0, Strides>(x.data(), 3, 1, Strides(1, any))));
      CHECK(is_read_in_place(Eigen::Map<RowMatrix, 0, Strides>(x.data(), 3, 0, Strides(any, any))));

      const auto row = to_eigen<RowMatrix>(view<DataType::Float32>(x, {1, 3}).with_strides({any, 1}));
      REQUIRE(row.ok());
      CHECK(*row == Eigen::RowVector3f(1, 2, 3));
      CHECK(to_eigen<Eigen::VectorXf>(view<DataType::Float32>(x, {0}).with_strides({any})).ok());
    }
  }

  TEST_CASE_TEMPLATE("a view maps to either storage order", Matrix, Eigen::MatrixXf, RowMatrix,
                     Eigen::Array<float, 2, 3>) {
    std::array<float, 13> x = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
    auto map = *to_eigen<Matrix>(view<DataType::Float32>(x, {2, 3}).with_strides({8, 2}));
    REQUIRE((map.rows() == 2 && map.cols() == 3));
    CHECK((map(0, 1) == 2 && map(1, 0) == 8 && map(1, 2) == 12));
    map(1, 1) = -1;
    CHECK(x[10] == -1);
  }

  TEST_CASE("a view maps to vectors, and to fixed strides that fit") {
    const std::array<float, 6> x = {0, 1, 2, 3, 4, 5};
    const auto evens = view<DataType::Float32>(x, {3}).with_strides({2});
    CHECK((*to_eigen<Eigen::VectorXf>(evens))[2] == 4);
    CHECK((*to_eigen<Eigen::RowVector3f>(evens))[1] == 2);
    static_assert(std::is_same_v<decltype((*to_eigen<Eigen::VectorXf>(evens)).data()), const float*>);
    CHECK((*to_eigen<RowMatrix, Eigen::OuterStride<>>(view<DataType::Float32>(x, {2, 3})))(1, 0) == 3);
    CHECK((*to_eigen<Eigen::MatrixXf, Eigen::OuterStride<>>(view<DataType::Float32>(x, {1, 6})))(0, 5) == 5);
    CHECK(to_eigen<Eigen::MatrixXf>(view<DataType::Float32>(x, {3, 0}))->rows() == 3);
  }

  TEST_CASE("assigning a result rebinds its map, and does not write through it") {
    std::array first = {1.0f, 2.0f};
    std::array second = {3.0f, 4.0f};
    auto result = to_eigen<Eigen::VectorXf>(view<DataType::Float32>(first, {2}));
    const auto other = to_eigen<Eigen::VectorXf>(view<DataType::Float32>(second, {2}));
    result = other;
    CHECK(result->data() == second.data());
    result = to_eigen<Eigen::VectorXf>(view<DataType::Float32>(first, {2}));
    CHECK(result->data() == first.data());
    CHECK(first == std::array{1.0f, 2.0f});
    CHECK(second == std::array{3.0f, 4.0f});
  }

  TEST_CASE("to_eigen says why a view does not fit") {
    const std::array<float, 6> x{};
    const auto rows = view<DataType::Float32>(x, {2, 3});
    CHECK(message_of(to_eigen<Eigen::VectorXf>(rows)) ==
          "to_eigen: view: shape [2, 3] must have rank 1 for this Eigen type");
    CHECK(message_of(to_eigen<Eigen::Matrix2f>(rows)) == "to_eigen: view: axis 1 of shape [2, 3] must have extent 2");
    CHECK(message_of(to_eigen<Eigen::MatrixXf, Eigen::OuterStride<>>(rows)) ==
          "to_eigen: view: strides must be [1, 1] for this Eigen type, but are [3, 1]");
    CHECK(message_of(to_eigen<Eigen::Tensor<float, 2>>(rows)) ==
          "to_eigen: view: strides must be [1, 2] for this Eigen type, but are [3, 1]");
    CHECK(message_of(to_eigen<RowMatrix>(rows.with_strides({4, 1}))) ==
          "to_eigen: view: the buffer holds 6 elements, but the tensor spans 7");
    CHECK(message_of(to_eigen<RowMatrix>(rows.with_strides({0, 1})))
              .starts_with("to_eigen: view: strides [0, 1] repeat"));
    CHECK(message_of(to_eigen<MatrixOf<Eigen::half>>(AnyConstView(rows))) ==
          "to_eigen: view: the Eigen type's scalar does not hold one Float32");
    CHECK(
        message_of(to_eigen<MatrixOf<std::uint8_t>>(view(x, {DataType::QAsymmU4, {2, 3}}))).ends_with("one QAsymmU4"));
    CHECK(message_of(to_eigen<Eigen::Tensor<float, 2, 0, int>>(view<DataType::Float32>(x, {0, Index{1} << 31})))
              .ends_with("overflows Eigen's index"));
  }

  TEST_CASE("tensors keep their indices across storage orders") {
    const auto columns = numbered(Eigen::Tensor<float, 3>(2, 3, 4));
    Eigen::TensorFixedSize<Eigen::half, Eigen::Sizes<2, 3, 4>, Eigen::RowMajor> rows;
    REQUIRE(cast(from_eigen(columns), from_eigen(rows)).ok());
    const auto column_map = *to_eigen<Eigen::Tensor<float, 3>>(from_eigen(columns));
    const auto row_map = *to_eigen<Eigen::Tensor<Eigen::half, 3, Eigen::RowMajor>>(from_eigen(rows));
    CHECK((column_map.data() == columns.data() && row_map.data() == rows.data()));
    for (int n = 0; n < 24; ++n) {
      const Eigen::array<Eigen::Index, 3> at = {n / 12, n / 4 % 3, n % 4};
      CHECK(static_cast<float>(rows(at)) == columns(at));
      CHECK(static_cast<float>(row_map(at)) == column_map(at));
    }
    CHECK(from_eigen(column_map).info().strides == Dims{1, 2, 6});
    static_assert(std::is_same_v<decltype(from_eigen(column_map)), ConstView<DataType::Float32>>);
  }

  TEST_CASE("a tensor of rank 0") {
    Eigen::Tensor<float, 0> scalar;
    scalar() = 7;
    CHECK(from_eigen(scalar).buffer().size() == 1);
    CHECK((*to_eigen<Eigen::Tensor<float, 0>>(from_eigen(scalar)))() == 7);
  }
}

}  // namespace qkern::test
