// Any bytes are either refused with a cause, or read as a model that every native collector can take.
#include <qkern/advisor/patch.hpp>
#include <qkern/advisor/read_model.hpp>
#include <qkern/advisor/text.hpp>
#include <qkern/advisor/weight_formats.hpp>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <span>

namespace {

void promise(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "broken promise: %s\n", what);
  std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace qkern::advisor;
  const qkern::Result<Model> model = read_model(std::as_bytes(std::span(data, size)));
  if (!model.ok()) {
    promise(*model.status().message() != '\0', "a refusal names its cause");
    return 0;
  }

  const NpuTarget& target = all_npu_targets[0];
  const Compatibility placed = collect_compatibility(*model, target);
  for (const OperatorPlacement& op : placed.operators) {
    promise(op.reasons.empty() == (op.placement == Placement::Npu), "what is not on the NPU has a reason");
    promise(op.macs >= 0, "MACs are not negative");
  }

  Report report{"fuzzed", target, model->warnings(), placed, collect_performance(*model)};
  if (size % 8 == 0) {  // These cost more than all the rest.
    report.weight_formats = collect_weight_formats(*model);
    if (const qkern::Result<Patch> patch = patch_weights(*model, {.prune = 0.5, .clusters = 3}); patch.ok()) {
      promise(patch->model.bytes().size() == size, "a patch keeps the size");
      report.optimization = collect_optimization(patch->summary, {}, {});
    }
  }
  for (const char c : to_text(report)) {
    promise(c == '\n' || (static_cast<unsigned char>(c) >= 0x20 && c != 0x7F), "the text has no control characters");
  }
  return 0;
}
