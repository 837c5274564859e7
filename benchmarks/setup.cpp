#include "setup.hpp"

#include "implementation.hpp"

#include <fstream>

namespace qkern::bench {
namespace {

#if defined(__clang__)
constexpr const char* compiler = __VERSION__;
#else
constexpr const char* compiler = "g++ " __VERSION__;
#endif

/// The first CPU's value for a key of Linux's list, or nothing.
std::string cpu_fact(const std::string& key) {
  std::ifstream list("/proc/cpuinfo");
  for (std::string line; std::getline(list, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with(key + '\t') && colon != std::string::npos) return line.substr(colon + 2);
  }
  return {};
}

/// With the family and model, since a virtual machine often gives several generations one name.
std::string cpu_model() {
  const std::string model = cpu_fact("model name");
  const std::string family = cpu_fact("cpu family");
  if (model.empty()) return "an unnamed CPU";
  return family.empty() ? model : model + " (family " + family + ", model " + cpu_fact("model") + ")";
}

}  // namespace

std::string describe_machine(Target target) {
  return "One thread of " + cpu_model() + ", with " + compiler + ", on qkern's " + target_name(target) + " target.";
}

std::string describe_peers() {
  std::string list;
  for (const Implementation* peer : Implementation::all()) {
    if (!peer->version.empty()) list += (list.empty() ? "" : ", ") + peer->version;
  }
  return "Peers: " + (list.empty() ? "none" : list) + ".";
}

std::map<std::string, std::string> setup_facts(Target target) {
  std::map<std::string, std::string> facts = {
      {"cpu_model", cpu_model()}, {"compiler", compiler}, {"qkern_target", target_name(target)}};
  for (const Implementation* peer : Implementation::all()) {
    if (!peer->version.empty()) facts[peer->name + "_version"] = peer->version;
  }
  return facts;
}

}  // namespace qkern::bench
