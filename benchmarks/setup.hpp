// What a run's figures depend on: the CPU, the compiler, qkern's target, and the peers' versions.
#pragma once

#include <qkern/core/context.hpp>

#include <map>
#include <string>

namespace qkern::bench {

/// A sentence that names the CPU, the compiler and the target.
std::string describe_machine(Target target);

/// A sentence that names each peer library's version.
std::string describe_peers();

/// The facts of both, as keys and values.
std::map<std::string, std::string> setup_facts(Target target);

}  // namespace qkern::bench
