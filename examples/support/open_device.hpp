// For programs that are built both with OpenCL and without it. Only open_device.cpp differs between the two.
#pragma once

#include <qkern/core/context.hpp>

#include <memory>
#include <string>

struct OpenedDevice {
  std::shared_ptr<const qkern::Backend> backend;
  std::string name;
};

/// The default OpenCL device. Throws if this build or this machine has none.
OpenedDevice open_device();
