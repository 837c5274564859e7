// The parts of the module qkern._core. Each is defined in the file of its name.
#pragma once

#include <nanobind/nanobind.h>
// Every file must see the same conversions, so all that any of them uses are here.
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

namespace qkern::python {

namespace nb = nanobind;
using namespace nb::literals;

/// For a function that touches no Python object once its arguments are converted.
using ReleasesGil = nb::call_guard<nb::gil_scoped_release>;

void bind_tensors(nb::module_& module);
void bind_conversions(nb::module_& module);
void bind_weights(nb::module_& module);
void bind_plans(nb::module_& module);
void bind_tensor_kernels(nb::module_& module);
void bind_image_kernels(nb::module_& module);
void bind_frames(nb::module_& module);
void bind_geometry(nb::module_& module);
void bind_pillow(nb::module_& module);
void bind_processor(nb::module_& module);
void bind_testing(nb::module_& module);

}  // namespace qkern::python
