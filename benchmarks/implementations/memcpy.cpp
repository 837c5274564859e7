#include "implementation.hpp"

#include <cstring>
#include <memory>

namespace qkern::bench {

Run prepare_memcpy(const Problem& problem) {
  const auto from = std::make_shared<Buffer>(problem.traffic() / 2);
  const auto to = std::make_shared<Buffer>(problem.traffic() / 2);
  return [from, to] { std::memcpy(to->bytes().data(), from->bytes().data(), from->bytes().size()); };
}

const Implementation copy("memcpy", Check::None, Implementation::anything, prepare_memcpy);

}  // namespace qkern::bench
