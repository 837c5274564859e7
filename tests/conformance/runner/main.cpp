// Runs files of conformance cases through qkern's public API. See tests/conformance/README.md.
#include "../../../examples/support/open_device.hpp"
#include "case_file.hpp"
#include "operations.hpp"
#include "report.hpp"

#include <qkern/formats/names.hpp>

#include <getopt.h>

#include <array>
#include <cstdlib>
#include <iostream>

namespace {

using namespace conformance;

constexpr int usage_error = 2;

template <class Targets>
std::string names(const Targets& targets) {
  std::string list;
  for (const qkern::Target target : targets) list += std::string(list.empty() ? "" : ", ") + qkern::name(target);
  return list;
}

void print_usage(std::ostream& out) {
  out << "usage: tests/conformance/run [--target NAME] FILE.json...\n"
      << "NAME is one of " << names(qkern::all_targets) << ". The default is the fastest that runs here.\n";
}

int refuse(const std::string& reason) {
  if (!reason.empty()) std::cerr << "conformance: " << reason << '\n';
  print_usage(std::cerr);
  return usage_error;
}

void run_file(const std::string& path, const qkern::Context& context, Report& report) {
  try {
    for (const Entry& entry : read_case_file(path)) {
      const std::string name = path + ": " + entry.name;
      entry.fault.empty() ? report.judge(name, entry.test, context) : report.fail(name, entry.fault);
    }
  } catch (const std::exception& error) {
    report.fail(path, error.what());
  }
}

}  // namespace

int main(int argc, char** argv) {
  constexpr std::array<option, 3> options = {
      {{"target", required_argument, nullptr, 't'}, {"help", no_argument, nullptr, 'h'}, {}}};
  qkern::Target target = qkern::Target::Auto;
  for (int flag = 0; (flag = getopt_long(argc, argv, "h", options.data(), nullptr)) != -1;) {
    if (flag == 'h') {
      print_usage(std::cout);
      return EXIT_SUCCESS;
    }
    if (flag != 't') return refuse("");  // getopt_long has said why.
    const std::optional<qkern::Target> named = qkern::parse_target(optarg);
    if (!named) return refuse(std::string("there is no target '") + optarg + "'");
    target = *named;
  }
  if (optind == argc) return refuse("no file was given");

  if (target == qkern::Target::Auto) target = available_targets().back();
  Report report;
  OpenedDevice device;
  try {
    if (target == qkern::Target::OpenCl) device = open_device();
    std::cout << "target: " << qkern::name(target) << (device.backend ? ", on " : "") << device.name << '\n';
    for (int i = optind; i < argc; ++i) run_file(argv[i], {.target = target, .backend = device.backend.get()}, report);
  } catch (const std::exception& error) {
    report.fail(std::string("target ") + qkern::name(target), error.what());
  }
  if (device.backend) report.print_device_share();
  return report.finish();
}
