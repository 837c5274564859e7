// Calls with any arguments, valid or not. A refusal must give a cause, be the same on every target, and write nothing.
// The sanitizers judge the calls that are accepted.
#include "fuzz/calls.hpp"

#include <algorithm>
#include <optional>
#include <string>

namespace qkern::fuzz {
namespace {

void check_arguments(Choices& choose) {
  Call call = choose_call(choose);
  spoil(choose, call.in);
  spoil(choose, call.out);
  // The output may start anywhere in the input's buffer, aligned or not.
  const bool shares_buffer = choose.spoils();
  const auto offset = static_cast<std::size_t>(choose.between(0, std::ssize(call.in.bytes)));

  std::optional<std::string> first_message;
  for (const Context& context : contexts()) {
    Tensor in = call.in;
    Tensor out = call.out;
    if (shares_buffer) in.bytes.resize(std::max(in.bytes.size(), offset + out.bytes.size()));
    const std::vector<std::byte> before = in.bytes;
    const AnyView to = shares_buffer ? AnyView(std::span(in.bytes).subspan(offset), out.info) : out.out();
    const Status status = call.kernel(in.in(), to, call.rule, context);

    const std::string message = status.message();
    if (!first_message) first_message = message;
    if (message != *first_message) fail(call, ": the targets disagree: '", *first_message, "' and '", message, "'");
    if (status.ok()) {
      if (!shares_buffer && in.bytes != before) fail(call, " on ", name(context.target), ": it wrote to its input");
      continue;
    }
    if (choose.all_valid()) fail(call, ": a valid call was refused: ", message);
    if (message.find(": ") == std::string::npos) fail(call, ": the refusal '", message, "' gives no cause");
    if (in.bytes != before || out.bytes != call.out.bytes) fail(call, ": it wrote before refusing: ", message);
  }
}

}  // namespace
}  // namespace qkern::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  qkern::fuzz::Choices choose(data, size, qkern::fuzz::Arguments::Any);
  qkern::fuzz::check_arguments(choose);
  return 0;
}
