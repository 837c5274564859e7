#include <qkern/interop/dlpack.hpp>
#include <qkern/interop/eigen_tensor.hpp>

#include "pin.hpp"

namespace pin {

using namespace qkern;

void eigen(const Eigen::MatrixXf& reals, Eigen::Tensor<std::int8_t, 3>& codes, const AnyView& tensor) {
  are<ConstView<DataType::Float32>>(from_eigen(reals));
  are<View<DataType::QAsymmS8>>(from_eigen<DataType::QAsymmS8>(codes, {.scale = 2}));
  are<float>(to_eigen<Eigen::MatrixXf>(tensor)->sum(), to_eigen<Eigen::MatrixXf, Eigen::OuterStride<>>(tensor)->sum());
  are<Result<Eigen::TensorMap<Eigen::Tensor<float, 3>>>>(to_eigen<Eigen::Tensor<float, 3>>(tensor));
}

void dlpack(const DLTensor& foreign, const AnyView& tensor, const std::shared_ptr<void>& owner) {
  are<Result<AnyView>>(from_dlpack(foreign));
  are<Result<ConstView<DataType::QSymmS8>>>(from_dlpack<ConstView<DataType::QSymmS8>>(foreign, {.scale = 2}));
  are<DLManagedTensor*>(to_dlpack(tensor)->get(), to_dlpack(tensor, owner)->get());
#if defined(DLPACK_MAJOR_VERSION)
  are<Result<AnyView>>(from_dlpack(**to_dlpack<DLManagedTensorVersioned>(tensor), {.scale = 2}));
#endif
}

}  // namespace pin
