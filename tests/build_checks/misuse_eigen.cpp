// With MISUSE defined, each of these calls must fail to compile, with the words in its comment.
#include <qkern/interop/eigen.hpp>

#if defined(MISUSE)
void misuse(Eigen::MatrixXf& reals, Eigen::MatrixXi& codes, const qkern::View<qkern::DataType::Float16>& halves) {
  qkern::from_eigen(reals + reals);                     // Assign an expression to a matrix first
  qkern::from_eigen(Eigen::MatrixXf(2, 2));             // a temporary matrix or tensor would dangle
  qkern::from_eigen(codes);                             // this scalar implies no DataType
  qkern::from_eigen<qkern::DataType::QAsymmS8>(reals);  // from_eigen: the scalar does not hold one element
  qkern::to_eigen<Eigen::MatrixXf>(halves);             // to_eigen: the scalar does not hold one element
}
#endif
