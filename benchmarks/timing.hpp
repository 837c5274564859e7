#pragma once

#include "implementation.hpp"

#include <chrono>
#include <cstddef>
#include <string>
#include <vector>

namespace qkern::bench {

/// Runs once, and returns the bytes of the output.
std::vector<std::byte> output_of(const Problem& problem, const Run& run);

/// Runs once, and throws unless the output is the expected one.
void check_output(const Problem& problem, const Run& run, std::span<const std::byte> expected, Check check,
                  const std::string& label);

/// Each run's least seconds per call when called back to back. The runs take `rounds` turns of about `turn` each.
std::vector<double> busy_seconds(const std::vector<Run>& runs, int rounds, std::chrono::microseconds turn);

/// Each run's median seconds for one call that follows a pause, in which other threads can fall asleep.
std::vector<double> rested_seconds(const std::vector<Run>& runs, int rounds, std::chrono::microseconds pause);

}  // namespace qkern::bench
