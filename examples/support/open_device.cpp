#include "open_device.hpp"

#if !defined(QKERN_WITHOUT_OPENCL)
#include <qkern/opencl/device.hpp>
#endif

#include <stdexcept>

OpenedDevice open_device() {
#if defined(QKERN_WITHOUT_OPENCL)
  throw std::runtime_error("this program was built without OpenCL, which needs its loader and CL/opencl.hpp");
#else
  const qkern::Result<qkern::opencl::Device> device = qkern::opencl::Device::create();
  if (!device.ok()) throw std::runtime_error(device.status().message());
  return {std::make_shared<qkern::opencl::Device>(*device), device->name()};
#endif
}
