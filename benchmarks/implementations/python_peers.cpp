// Pillow and torchvision run in python_peers.py, which times their calls itself, so that no pipe counts against them.
#include "implementation.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>

namespace qkern::bench::python_peers {
namespace {

/// The script ends when this program closes its end of the socket.
class Script {
 public:
  Script() {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
      throw std::runtime_error("there is no socket for Python");
    if (fork() == 0) {
      dup2(ends[1], STDIN_FILENO);
      dup2(ends[1], STDOUT_FILENO);
      execl(QKERN_PEER_PYTHON, QKERN_PEER_PYTHON, QKERN_PEER_SCRIPT, nullptr);
      _exit(1);
    }
    close(ends[1]);
    requests_ = fdopen(ends[0], "w");
    answers_ = fdopen(ends[0], "r");
  }

  std::string ask(const std::string& request, std::span<const std::byte> image = {}) {
    std::fprintf(requests_, "%s\n", request.c_str());
    if (!image.empty()) std::fwrite(image.data(), 1, image.size(), requests_);
    std::fflush(requests_);
    return read_line();
  }

  void read_image(std::span<std::byte> image) {
    if (std::fread(image.data(), 1, image.size(), answers_) != image.size()) throw std::runtime_error("Python stopped");
  }

 private:
  std::string read_line() {
    std::array<char, 100> line{};
    if (std::fgets(line.data(), line.size(), answers_) == nullptr) throw std::runtime_error("Python stopped");
    return line.data();
  }

  std::FILE* requests_;
  std::FILE* answers_;
};

Script& script() {
  static Script started;
  return started;
}

template <ResizeArithmetic Whose>
Run prepare(const Problem& p) {
  const ResizeJob& job = *p.as<ResizeJob>();
  const Shape& in = p.in().shape;
  const Resize size = job.resize(in);
  std::string request = Whose == ResizeArithmetic::Pillow ? "prepare pillow" : "prepare torchvision";
  request += job.interpolation == Interpolation::Bicubic ? " bicubic" : " bilinear";
  for (const Index number : {in[0], in[1], in[2], size.height, size.width, job.crop > 0 ? p.out().shape[0] : 0}) {
    request.append(" ").append(std::to_string(number));
  }
  const std::string number = std::to_string(std::stoi(script().ask(request, p.in_view().buffer())));
  return [&p, number, is_checked = std::make_shared<bool>()] {
    Implementation::own_seconds = std::stod(script().ask("run " + number));
    if (std::exchange(*is_checked, true)) return;
    script().ask("result " + number);
    script().read_image(p.out_view().buffer());
  };
}

template <ResizeArithmetic Whose>
bool supports(const Operation& operation, const TensorInfo& /*in*/, const TensorInfo& /*out*/) {
  const auto* job = std::get_if<ResizeJob>(&operation);
  return job != nullptr && job->resampling.arithmetic == Whose;
}

using enum ResizeArithmetic;
const Implementation pillow("pillow", Check::Exact, supports<Pillow>, prepare<Pillow>, "Pillow " QKERN_PILLOW_VERSION,
                            Timer::Own);
const Implementation torchvision("torchvision", Check::Exact, supports<Torchvision>, prepare<Torchvision>,
                                 "torchvision " QKERN_TORCHVISION_VERSION, Timer::Own);

}  // namespace
}  // namespace qkern::bench::python_peers
