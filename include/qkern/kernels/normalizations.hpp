// The normalizations and softmax.
#pragma once

#include <qkern/kernels/channel_norms.hpp>
#include <qkern/kernels/layer_norm.hpp>
#include <qkern/kernels/local_response_norm.hpp>
#include <qkern/kernels/lp_norm.hpp>
#include <qkern/kernels/softmax.hpp>
#include <qkern/kernels/standardize.hpp>
