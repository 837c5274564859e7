#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>

/// The exit statuses.
enum class Exit : unsigned char { Reported = 0, NotMet = 1, BadInput = 2 };

struct Arguments {
  std::string model;
  std::string target;
  bool compatibility = false;
  bool performance = false;
  bool fit = false;
  bool weight_formats = false;
  std::optional<double> prune;
  std::optional<int> clusters;
  std::optional<std::string> out;
  bool details = false;
  bool json = false;
  bool require_npu = false;
  std::optional<std::int64_t> sram;
  std::optional<std::int64_t> flash;
  std::optional<std::string> config;
  std::string system_config;
  std::string memory_mode;
  std::optional<std::int64_t> arena_cache_size;
  std::string optimise = "Performance";
  bool no_vela = false;
  std::string vela;
  double time_limit = 0;

  [[nodiscard]] bool patches() const { return prune || clusters; }
  [[nodiscard]] bool reports_fit() const { return fit || sram || flash; }
};

/// The arguments, or how to exit once the help or a complaint has been printed.
std::variant<Arguments, Exit> parse_arguments(int count, char** words, Arguments defaults);
