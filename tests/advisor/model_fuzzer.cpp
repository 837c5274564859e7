// Any bytes are either refused with a cause, or read as a model that every native collector can take.
#include <qkern/advisor/patch.hpp>
#include <qkern/advisor/read_model.hpp>
#include <qkern/advisor/text.hpp>
#include <qkern/advisor/vela/inputs.hpp>
#include <qkern/advisor/vela/process.hpp>
#include <qkern/advisor/weight_formats.hpp>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <vector>

namespace {

void promise(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "broken promise: %s\n", what);
  std::abort();
}

/// As if the bytes were a file, in a folder that holds only a weights.bin.
qkern::Result<qkern::advisor::Model> read_beside_weights(std::span<const std::byte> bytes) {
  using namespace qkern::advisor::detail;
  static const TemporaryFolder folder;
  static const bool has_weights = write_file(folder.file("weights.bin"), std::vector(1024, std::byte{3})).ok();
  promise(folder.exists() && has_weights, "the external file can be written");
  if (const qkern::Status status = check_header(bytes, bytes.size()); !status.ok()) return status;
  return parse_model({bytes.begin(), bytes.end()}, folder.file("model.tflite"));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace qkern::advisor;
  const qkern::Result<Model> model = read_beside_weights(std::as_bytes(std::span(data, size)));
  if (!model.ok()) {
    promise(*model.status().message() != '\0', "a refusal names its cause");
    return 0;
  }

  const NpuTarget& target = size / 4 % 3 == 0 ? all_npu_targets.front() : all_npu_targets.back();
  const Compatibility placed = collect_compatibility(*model, target);
  for (const OperatorPlacement& op : placed.operators) {
    promise(op.reasons.empty() == (op.placement == Placement::Npu), "what is not on the NPU has a reason");
    promise(op.reasons.empty() == (op.obstacle == Obstacle::None), "what has a reason has a cause");
    promise(op.macs >= 0, "MACs are not negative");
  }
  promise(detail::first_subgraph_alone(*model).size() == size, "Vela's copy keeps the size");

  Report report{"fuzzed", target, model->warnings(), placed, collect_performance(*model)};
  report.fit = collect_fit(*model, without_vela(target), {.sram_bytes = 1000, .flash_bytes = 1000});
  if (size % 8 == 0) {  // These cost more than all the rest.
    report.weight_formats = collect_weight_formats(*model);
    if (const qkern::Result<Patch> patch = patch_weights(*model, {.prune = 0.5, .clusters = 3}); patch.ok()) {
      promise(patch->model.bytes().size() == size, "a patch keeps the size");
      report.optimization = collect_optimization(patch->summary, {}, {});
    }
  }
  for (const char c : to_text(report, size / 4 % 5 == 0 ? Verbosity::Details : Verbosity::Summary)) {
    promise(c == '\n' || (static_cast<unsigned char>(c) >= 0x20 && c != 0x7F), "the text has no control characters");
  }
  return 0;
}
