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
  header:gemmlowp/fixedpoint/fixedpoint.h=libgemmlowp-dev)
arm_tools=("command:aarch64-linux-gnu-g++=g++-aarch64-linux-gnu" command:qemu-aarch64=qemu-user
  "command:arm-linux-gnueabihf-g++=g++-arm-linux-gnueabihf")
clangs=(command:clang++-14=clang-14 command:clang++-19=clang-19)
export jobs strict test_libraries arm_tools clangs

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# Runs a command, and shows its output only if it fails.
quietly() {
  local log
  log=$("$@" 2>&1) || fail "$*"$'\n'"$log"
}

# The project's files that match the patterns, committed or not.
files() { git ls-files --cached --others --exclude-standard "$@"; }

# Puts the pinned Python tools on PATH.
use_python() {
  local environment=$root/build/python
  python3 -c 'import ensurepip' 2>/dev/null || need file:/usr/lib/python3*/ensurepip=python3-venv
  (
    take_turn python
    cmp -s .ci/requirements.txt "$environment/requirements.txt" && exit
    python3 -m venv "$environment"
    "$environment/bin/pip" install --quiet --disable-pip-version-check -r .ci/requirements.txt
    cp .ci/requirements.txt "$environment"
  )
  PATH=$environment/bin:$PATH
}
