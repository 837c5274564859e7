// Makes the real driver worse in chosen ways, by standing between it and this program.
#pragma once

#include <cstddef>
#include <string>

namespace qkern::test {

/// What is wrong with the driver. The default is nothing.
struct Faults {
  std::string correct_code{};  ///< A program that holds this text is compiled with `wrong_code` in its place.
  std::string wrong_code{};
  std::string only_beside{};           ///< Spares the programs that do not hold this text too.
  std::size_t kernel_work_items = 0;   ///< Unless 0, what each kernel reports as its limit. Larger launches fail.
  std::size_t largest_allocation = 0;  ///< Unless 0, what the device reports as its limit. Larger buffers fail.
  bool is_out_of_memory = false;       ///< Whether every buffer that starts without contents fails.
};

/// The driver has the faults for as long as this lives. Only one may live at a time.
class FaultyDriver {
 public:
  explicit FaultyDriver(const Faults& faults);
  FaultyDriver(const FaultyDriver&) = delete;
  FaultyDriver& operator=(const FaultyDriver&) = delete;
  ~FaultyDriver();
};

}  // namespace qkern::test
