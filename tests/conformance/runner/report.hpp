#pragma once

#include "case.hpp"

#include <qkern/core/context.hpp>

#include <string>

namespace conformance {

/// Judges cases and counts them. Each failure is a line on standard output.
class Report {
 public:
  /// Runs the case on that target and no other, and compares every output.
  void judge(const std::string& name, const Case& test, qkern::Target target);
  void fail(const std::string& name, const std::string& reason);

  /// Prints `N passed, N failed`, and gives the exit status.
  int finish() const;

 private:
  int passed_ = 0;
  int failed_ = 0;
};

}  // namespace conformance
