#pragma once

#include "case.hpp"

#include <string>
#include <vector>

namespace conformance {

/// One element of a file's array.
struct Entry {
  std::string name;     ///< The case's own, or else its position.
  std::string fault{};  ///< Why it is not a case, if it is not.
  Case test{};
};

/// Throws unless the file holds a JSON array with something in it.
std::vector<Entry> read_case_file(const std::string& path);

}  // namespace conformance
