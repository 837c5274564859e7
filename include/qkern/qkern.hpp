// qkern: quantized tensor kernels. This header brings in every kernel.
#pragma once

#include <qkern/kernels/convert.hpp>
#include <qkern/kernels/layer_norm.hpp>
#include <qkern/kernels/local_response_norm.hpp>
#include <qkern/kernels/pad.hpp>
#include <qkern/kernels/permute.hpp>
#include <qkern/kernels/standardize.hpp>
#include <qkern/kernels/target.hpp>
