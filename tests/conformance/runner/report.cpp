#include "report.hpp"

#include "operations.hpp"

#include <cmath>
#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <set>
#include <sstream>

namespace conformance {
namespace {

bool matches(const Tensor& got, const Tensor& want, std::size_t index, const std::optional<Tolerance>& tolerance) {
  if (got.bits_at(index) == want.bits_at(index)) return true;
  const double actual = got.value_at(index);
  const double expected = want.value_at(index);
  if (std::isnan(expected)) return std::isnan(actual);
  return tolerance && std::isfinite(expected) &&
         std::abs(actual - expected) <= tolerance->absolute + tolerance->relative * std::abs(expected);
}

std::string describe(const Tensor& tensor, std::size_t index) {
  std::ostringstream text;
  text << std::setprecision(10) << tensor.value_at(index);
  if (!tensor.format->is_integer()) text << " (0x" << std::hex << tensor.bits_at(index) << ")";
  return text.str();
}

/// Throws the first difference.
void compare(const std::string& name, const Tensor& got, const Tensor& want,
             const std::optional<Tolerance>& tolerance) {
  if (got.format != want.format || got.size() != want.size()) {
    throw std::runtime_error(name + " has " + std::to_string(got.size()) + " " + std::string(got.format->name) +
                             ", expected " + std::to_string(want.size()) + " " + std::string(want.format->name));
  }

  std::vector<std::size_t> wrong;
  for (std::size_t i = 0; i < want.size(); ++i) {
    if (!matches(got, want, i, tolerance)) wrong.push_back(i);
  }
  if (!wrong.empty()) {
    throw std::runtime_error(name + "[" + std::to_string(wrong[0]) + "] is " + describe(got, wrong[0]) + ", expected " +
                             describe(want, wrong[0]) + "; " + std::to_string(wrong.size()) + " of " +
                             std::to_string(want.size()) + " differ");
  }

  const std::size_t used_bits = want.size() * want.format->bits % 8;
  if (used_bits != 0 && got.bytes.back() >> used_bits != want.bytes.back() >> used_bits) {
    throw std::runtime_error(name + " differs in the spare bits of its last byte");
  }
}

/// Whether docs/opencl.md lists the case's kernel and types. This asks nothing of the library, so it can catch it out.
bool is_for_device(const Case& test) {
  static const std::set<std::string> kernels = {"quantize", "dequantize", "requantize", "cast",
                                                "pad",      "transpose",  "permute",    "lrn",
                                                "l2_norm",  "layer_norm", "rms_norm"};
  const bool is_l1 = test.op == "l2_norm" && test.integer("p") == 1;
  return kernels.contains(test.op) && !is_l1 && test.input("x").format->bits >= 8 && test.output("y").format->bits >= 8;
}

}  // namespace

void Report::judge(const std::string& name, const Case& test, qkern::Context context) {
  try {
    context.allow_fallback = context.target == qkern::Target::OpenCl && !is_for_device(test);
    const Tensors results = run(test, context);
    for (const auto& [output, want] : test.outputs) {
      if (!results.contains(output)) throw std::runtime_error("unsupported output '" + output + "'");
      compare(output, results.at(output), want, test.tolerance);
    }
    ++passed_;
    if (context.allow_fallback) ++fell_back_;
  } catch (const std::exception& error) {
    fail(name, error.what());
  }
}

void Report::fail(const std::string& name, const std::string& reason) {
  std::cout << "FAILED " << name << ": " << reason << '\n';
  ++failed_;
}

void Report::print_device_share() const {
  std::cout << passed_ - fell_back_ << " ran on the device, and " << fell_back_
            << " of other kernels or of packed types on the CPU\n";
}

int Report::finish() const {
  std::cout << passed_ << " passed, " << failed_ << " failed\n";
  return failed_ == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace conformance
