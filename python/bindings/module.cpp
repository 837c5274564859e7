#include "module.hpp"

#include <qkern/version.hpp>

NB_MODULE(_core, module) {
  using namespace qkern::python;
  module.doc() = "The library's calls, as the package's Python modules need them. None of this is public.";
  module.attr("version") = nb::str("{}.{}.{}").format(QKERN_VERSION_MAJOR, QKERN_VERSION_MINOR, QKERN_VERSION_PATCH);

  // Python's typing module caches classes, and so their modules' constants, past the point where nanobind counts leaks.
  nb::set_leak_warnings(false);

  bind_tensors(module);
  bind_conversions(module);
  bind_weights(module);
  bind_plans(module);
  bind_tensor_kernels(module);
  bind_image_kernels(module);
  bind_frames(module);
  bind_geometry(module);
  bind_pillow(module);
  bind_processor(module);
  bind_testing(module);
}
