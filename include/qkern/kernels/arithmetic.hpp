// Choosing parameters, requantization, and the scalar helpers.
#pragma once

#include <qkern/kernels/calibrate/calibrate.hpp>
#include <qkern/kernels/calibrate/dynamic_quantize.hpp>
#include <qkern/kernels/requantize/requantize.hpp>
#include <qkern/kernels/requantize/scalars.hpp>
