#pragma once

#include "case.hpp"

#include <qkern/core/context.hpp>

#include <string>

namespace conformance {

/// Judges cases and counts them. Each failure is a line on standard output.
class Report {
 public:
  /// Runs the case and compares every output. It falls back only from OpenCL, and only where that promises nothing.
  void judge(const std::string& name, const Case& test, qkern::Context context);
  void fail(const std::string& name, const std::string& reason);

  /// Prints how many of the cases that passed were not allowed to fall back.
  void print_device_share() const;

  /// Prints `N passed, N failed`, and gives the exit status.
  int finish() const;

 private:
  int passed_ = 0;
  int failed_ = 0;
  int fell_back_ = 0;
};

}  // namespace conformance
