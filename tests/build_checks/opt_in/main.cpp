// It compiles and links only if each part's target brings that part's libraries.
#include <qkern/advisor/read_model.hpp>
#include <qkern/image_processor.hpp>
#include <qkern/opencl/device.hpp>

#include <nlohmann/json_fwd.hpp>

#include <cstddef>
#include <span>

int main() {
  const bool refuses_no_model = !qkern::advisor::read_model(std::span<const std::byte>()).ok();
  const bool refuses_no_queue = !qkern::opencl::Device::create(cl::CommandQueue()).ok();
  const bool refuses_no_config = !qkern::ImageProcessor::from_json("").ok();
  return refuses_no_config && refuses_no_model && refuses_no_queue ? 0 : 1;
}
