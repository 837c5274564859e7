# shellcheck shell=bash
# Sourced by each check.
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/../cmake/run.sh"
cd "$root"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

jobs=$(getconf _NPROCESSORS_ONLN)
strict=(-std=c++20 -Iinclude -Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow -Wdouble-promotion -Werror)
test_libraries=("${basics[@]}" header:doctest/doctest.h=doctest-dev header:eigen3/Eigen/Core=libeigen3-dev
  header:gemmlowp/fixedpoint/fixedpoint.h=libgemmlowp-dev header:nlohmann/json.hpp=nlohmann-json3-dev)
arm_tools=("command:aarch64-linux-gnu-g++=g++-aarch64-linux-gnu" command:qemu-aarch64=qemu-user
  "command:arm-linux-gnueabihf-g++=g++-arm-linux-gnueabihf")
clangs=(command:clang++-14=clang-14 command:clang++-19=clang-19)
opt_in_libraries=(header:flatbuffers/flatbuffers.h=libflatbuffers-dev
  header:eigen3/Eigen/Core=libeigen3-dev header:dlpack/dlpack.h=libdlpack-dev
  header:nlohmann/json.hpp=nlohmann-json3-dev header:CL/opencl.hpp=opencl-clhpp-headers)
export jobs strict test_libraries arm_tools clangs opt_in_libraries

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# Runs a command, and shows its output only if it fails.
quietly() {
  local log
  log=$("$@" 2>&1) || fail "$*"$'\n'"$log"
}

# run_suite PRESET SHARE  Runs that share of the trials. The threads suite needs all of its own to reach seven tasks.
run_suite() {
  QKERN_TEST_EFFORT=$2 ctest --preset "$1" --parallel "$jobs" --exclude-regex '^threads$'
  ctest --preset "$1" --tests-regex '^threads$'
}

# Whether .ci/full is running, or QKERN_FULL=1 asks for the same: a check then adds its slower variants.
is_full() { [[ -n ${QKERN_FULL:-} ]]; }

# Whether this CPU can run the avx512 target. If not, it says that something was skipped.
has_avx512() {
  grep -qw avx512vbmi /proc/cpuinfo && grep -qw avx512_vnni /proc/cpuinfo && return
  echo "SKIPPED: the avx512 target, which this CPU cannot run"
  return 1
}

need command:git=git

# The project's files that match the patterns, committed or not.
files() { git ls-files --cached --others --exclude-standard "$@"; }

# The files of conformance cases: the project's, and those beside it if there are any.
conformance_files() {
  printf '%s\n' tests/conformance/vectors/*.json
  [[ ! -d ../shared/vectors ]] || printf '%s\n' ../shared/vectors/*.json ../shared/reports/cases.json
}

# together FILE...  Prints one translation unit that holds them all. Each entry point gets a name of its own.
together() {
  local file count=0
  for file; do
    count=$((count + 1))
    printf '#define %s\n' "main main_$count" "LLVMFuzzerTestOneInput fuzzer_$count"
    printf '#include "%s"\n' "$root/$file"
    printf '#undef %s\n' main LLVMFuzzerTestOneInput
  done
}

# The headers that compile anywhere: not those of one instruction set, nor the one that needs -fopenmp.
portable_headers() { files 'include/*.hpp' ':!include/qkern/simd/ops' ':!include/qkern/threads/openmp.hpp'; }

# Prints a translation unit that holds those headers, and uses every kernel and stage for every type.
whole_library() {
  portable_headers | sed 's|^include/\(.*\)|#include <\1>|'
  together tests/build_checks/mixed_flags/{kernels,plans}.cpp
}
