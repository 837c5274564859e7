// qkern: quantized tensor kernels. This header brings in every kernel.
#pragma once

#include <qkern/codec/names.hpp>
#include <qkern/kernels/arithmetic.hpp>
#include <qkern/kernels/camera.hpp>
#include <qkern/kernels/convert.hpp>
#include <qkern/kernels/normalizations.hpp>
#include <qkern/kernels/pad.hpp>
#include <qkern/kernels/permute.hpp>
#include <qkern/kernels/target.hpp>
