// The kernels for camera frames.
#pragma once

#include <qkern/kernels/crop.hpp>
#include <qkern/kernels/letterbox.hpp>
#include <qkern/kernels/resize.hpp>
#include <qkern/kernels/select_channels.hpp>
#include <qkern/kernels/yuv_to_rgb.hpp>
