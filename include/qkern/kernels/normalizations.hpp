// The normalizations and softmax.
#pragma once

#include <qkern/kernels/lrn/lrn.hpp>
#include <qkern/kernels/norm/channel_norms.hpp>
#include <qkern/kernels/norm/layer_norm.hpp>
#include <qkern/kernels/norm/lp_norm.hpp>
#include <qkern/kernels/softmax/softmax.hpp>
#include <qkern/kernels/standardize/standardize.hpp>
