#pragma once

#include <qkern/qkern.hpp>

namespace firmware {

using Reals = qkern::ConstView<qkern::DataType::Float32>;
using Codes = qkern::View<qkern::DataType::QAsymmS8>;

qkern::Status quantize(const Reals& in, const Codes& out, qkern::Rounding rule);
qkern::Status pad(const Codes& in, const Codes& out, const qkern::Pad& how);
qkern::Status permute(const Codes& in, const Codes& out, const qkern::Permute& how);

}  // namespace firmware
