// The normalizations and softmax.
#pragma once

#include <qkern/kernels/layer_norm.hpp>
#include <qkern/kernels/local_response_norm.hpp>
#include <qkern/kernels/standardize.hpp>
