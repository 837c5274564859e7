// Writes the OpenCL C of a kernel. Single calls and fused chains differ only in how many transforms their form has.
#pragma once

#include <qkern/opencl/layout.hpp>
#include <qkern/opencl/source/arithmetic.hpp>
#include <qkern/opencl/source/chain.hpp>
#include <qkern/opencl/source/codecs.hpp>
#include <qkern/opencl/source/maps.hpp>
#include <qkern/opencl/source/norms.hpp>

#include <cstdint>
#include <string>

namespace qkern::inline QKERN_ISA::detail::ocl {

/// What the generated code and its launches may assume of a device.
struct Abilities {
  bool divides_exactly = false;
  bool keeps_denormals = false;
  uint group_size = 1;  // The most work items in a work group. A power of two.
  bool has_large_local_memory = false;
  std::uint64_t largest_allocation = 0;  // In bytes.
};

/// As an initializer lists them.
template <class... Integers>
std::string listed(Integers... values) {
  return ((std::to_string(values) + ", ") + ...);
}

/// Makes the form a constant and unrolls the loops over it, so the compiler keeps only the code of these transforms.
inline std::string specialization(const Form& form) {
  std::string text =
      "constant Form form = {" + listed(form.rank, form.transform_count, form.split, form.near_axis, form.in_adjoins,
                                        form.out_adjoins, form.in_quads, form.out_quads, form.in_bytes, form.out_bytes);
  for (int s = 0; s < form.transform_count; ++s) {
    const ChainTransform& transform = form.transforms[s];
    const Format& f = transform.format;
    text += (s == 0 ? "{\n  {" : "\n  {") +
            listed(transform.action, transform.axis, transform.rule, transform.multiplies, transform.saturates,
                   transform.scale_family, transform.rounds_product) +
            "{" + listed(f.family, f.bytes, f.lowest, f.highest, f.mantissa_bits, f.bias, f.specials) + "}},";
  }
  return text + (form.transform_count > 0 ? "}};" : "};") + "\n#define RANK " + std::to_string(form.rank) +
         "\n#define TRANSFORM_COUNT " + std::to_string(form.transform_count) + R"(
#define FORM form
#define UNROLL _Pragma("unroll")
#define SHARED INLINE
)";
}

/// Reads the form from the arguments instead, so one program serves every chain. Its large functions are not inlined.
inline constexpr const char* no_specialization = R"(
#define FORM job.arguments->form
#define RANK FORM.rank
#define TRANSFORM_COUNT FORM.transform_count
#define UNROLL
#define SHARED static __attribute__((noinline))
)";

/// The program whose kernel `run` covers the output in this way. `preamble` is one of the two above.
inline std::string program_source(Traversal traversal, const std::string& preamble, const Abilities& device,
                                  uint group_size) {
  const auto define = [](const char* name, uint value) {
    return std::string("#define ") + name + " " + std::to_string(value) + "\n";
  };
  const std::string common = define("DIVIDES_EXACTLY", device.divides_exactly ? 1 : 0) +
                             define("KEEPS_DENORMALS", device.keeps_denormals ? 1 : 0) +
                             define("GROUP_SIZE", group_size) +
                             "#define INLINE static inline __attribute__((always_inline))\n" + layout_source +
                             preamble + arithmetic_source + codecs_source + chain_source;
  if (traversal == Traversal::Rows) return common + quads_source + rows_source;
  if (traversal == Traversal::Tiles) return common + quads_source + tiles_source;
  return common + reals_source + (traversal == Traversal::Groups ? groups_source : windows_source);
}

}  // namespace qkern::inline QKERN_ISA::detail::ocl
