// The kernels for camera frames.
#pragma once

#include <qkern/kernels/color/color.hpp>
#include <qkern/kernels/crop/crop.hpp>
#include <qkern/kernels/letterbox/letterbox.hpp>
#include <qkern/kernels/resize/resize.hpp>
#include <qkern/kernels/select_channels/select_channels.hpp>
