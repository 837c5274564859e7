#pragma once

#include <optional>
#include <string>
#include <variant>

/// The exit statuses.
enum class Exit : unsigned char { Reported = 0, NotOnNpu = 1, BadInput = 2 };

struct Arguments {
  std::string model;
  std::string target;
  bool compatibility = false;
  bool performance = false;
  bool weight_formats = false;
  std::optional<double> prune;
  std::optional<int> clusters;
  std::optional<std::string> out;
  bool json = false;
  bool require_npu = false;
  std::string vela;
  double time_limit = 0;

  [[nodiscard]] bool patches() const { return prune || clusters; }
};

/// The arguments, or how to exit once the help or a complaint has been printed.
std::variant<Arguments, Exit> parse_arguments(int count, char** words, Arguments defaults);
