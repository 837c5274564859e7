// Quantize, pad and permute, with arguments that the compiler cannot see. Its size is what a firmware pays for them.
#include "kernels.hpp"

namespace firmware {

qkern::Status quantize(const Reals& in, const Codes& out, qkern::Rounding rule) {
  return qkern::quantize(in, out, rule);
}

qkern::Status pad(const Codes& in, const Codes& out, const qkern::Pad& how) { return qkern::pad(in, out, how); }

qkern::Status permute(const Codes& in, const Codes& out, const qkern::Permute& how) {
  return qkern::permute(in, out, how);
}

}  // namespace firmware
