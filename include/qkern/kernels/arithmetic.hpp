// Choosing parameters, requantization, and the scalar helpers.
#pragma once

#include <qkern/kernels/choose_quantization.hpp>
#include <qkern/kernels/dynamic_quantize.hpp>
#include <qkern/kernels/requantize.hpp>
#include <qkern/kernels/scalars.hpp>
