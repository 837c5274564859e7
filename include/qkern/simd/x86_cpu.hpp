// What the x86 CPU under this program can run, and how much cache it has.
#pragma once

#include <qkern/config.hpp>
#include <qkern/core/dims.hpp>

#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

struct X86Cpu {
  bool has_avx2;      // With FMA and F16C.
  bool has_avx512;    // With DQ, BW, VL, VBMI and VNNI.
  Index cache_bytes;  // Of the last level, or 0 if the CPU does not say.
};

struct CpuidLeaf {
  std::uint32_t eax = 0;
  std::uint32_t ebx = 0;
  std::uint32_t ecx = 0;
  std::uint32_t edx = 0;
};

/// Not from <cpuid.h>, whose macros would break a later <intrin.h> on Windows.
inline CpuidLeaf run_cpuid(std::uint32_t leaf, std::uint32_t part) {
  CpuidLeaf found;
  asm volatile("cpuid" : "=a"(found.eax), "=b"(found.ebx), "=c"(found.ecx), "=d"(found.edx) : "a"(leaf), "c"(part));
  return found;
}

/// All zeros if the CPU has no such leaf. The first leaf of each half of the range gives the last one of that half.
inline CpuidLeaf cpuid_leaf(std::uint32_t leaf, std::uint32_t part = 0) {
  return leaf <= run_cpuid(leaf & 0x8000'0000, 0).eax ? run_cpuid(leaf, part) : CpuidLeaf{};
}

/// XCR0, whose bits say which registers the operating system saves.
inline std::uint32_t saved_registers() {
  std::uint32_t low = 0;
  asm volatile("xgetbv" : "=a"(low) : "c"(0) : "edx");
  return low;
}

/// Intel and AMD list their caches in the same form, under different leaves.
inline Index largest_cache(std::uint32_t leaf) {
  Index largest = 0;
  for (std::uint32_t part = 0; part < 8; ++part) {
    const CpuidLeaf cache = cpuid_leaf(leaf, part);
    if (cache.eax % 32 == 0) break;
    const Index ways = (cache.ebx >> 22) + 1;
    const Index partitions = (cache.ebx >> 12) % 1024 + 1;
    const Index line_bytes = cache.ebx % 4096 + 1;
    largest = larger(largest, ways * partitions * line_bytes * (Index{cache.ecx} + 1));
  }
  return largest;
}

QKERN_COLD inline X86Cpu ask_x86_cpu() {
  const auto has_all = [](std::uint32_t bits, std::uint32_t wanted) { return (bits & wanted) == wanted; };
  constexpr std::uint32_t ymm_registers = 0x06;
  constexpr std::uint32_t zmm_and_mask_registers = 0xe0;
  constexpr std::uint32_t fma_osxsave_avx_f16c = 1U << 12 | 1U << 27 | 1U << 28 | 1U << 29;
  constexpr std::uint32_t avx2_bit = 1U << 5;
  constexpr std::uint32_t avx512_f_dq_bw_vl = 1U << 16 | 1U << 17 | 1U << 30 | 1U << 31;
  constexpr std::uint32_t avx512_vbmi_vnni = 1U << 1 | 1U << 11;
  const CpuidLeaf newer = cpuid_leaf(7);
  X86Cpu cpu{};
  cpu.has_avx2 = has_all(cpuid_leaf(1).ecx, fma_osxsave_avx_f16c) && has_all(saved_registers(), ymm_registers) &&
                 has_all(newer.ebx, avx2_bit);
  cpu.has_avx512 = cpu.has_avx2 && has_all(saved_registers(), zmm_and_mask_registers) &&
                   has_all(newer.ebx, avx512_f_dq_bw_vl) && has_all(newer.ecx, avx512_vbmi_vnni);
  cpu.cache_bytes = larger(largest_cache(4), largest_cache(0x8000'001d));
  return cpu;
}

QKERN_INLINE const X86Cpu& x86_cpu() {
  static const X86Cpu cpu = ask_x86_cpu();  // Asked once, since a hypervisor makes cpuid cost microseconds.
  return cpu;
}

}  // namespace qkern::inline QKERN_ISA::detail
