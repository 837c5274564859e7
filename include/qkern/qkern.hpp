// qkern: quantized tensor kernels. This header brings in every kernel.
#pragma once

#include <qkern/engine/target.hpp>
#include <qkern/formats/names.hpp>
#include <qkern/kernels/arithmetic.hpp>
#include <qkern/kernels/camera.hpp>
#include <qkern/kernels/convert/convert.hpp>
#include <qkern/kernels/normalizations.hpp>
#include <qkern/kernels/pad/pad.hpp>
#include <qkern/kernels/permute/permute.hpp>
