// qkern: quantized tensor kernels. This header brings in every kernel.
#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/engine/target.hpp>
#include <qkern/formats/names.hpp>
#include <qkern/kernels/calibrate/calibrate.hpp>
#include <qkern/kernels/color/color.hpp>
#include <qkern/kernels/convert/convert.hpp>
#include <qkern/kernels/crop/crop.hpp>
#include <qkern/kernels/letterbox/letterbox.hpp>
#include <qkern/kernels/lrn/lrn.hpp>
#include <qkern/kernels/norm/norm.hpp>
#include <qkern/kernels/orient/orient.hpp>
#include <qkern/kernels/pack/pack.hpp>
#include <qkern/kernels/pad/pad.hpp>
#include <qkern/kernels/permute/permute.hpp>
#include <qkern/kernels/regions/regions.hpp>
#include <qkern/kernels/requantize/requantize.hpp>
#include <qkern/kernels/requantize/scalars.hpp>
#include <qkern/kernels/reshape/reshape.hpp>
#include <qkern/kernels/resize/resize.hpp>
#include <qkern/kernels/select_channels/select_channels.hpp>
#include <qkern/kernels/softmax/softmax.hpp>
#include <qkern/kernels/standardize/standardize.hpp>
#include <qkern/kernels/warp/warp.hpp>

#include <qkern/core/restore_macros.inl>
