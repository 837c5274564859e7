# shellcheck shell=bash
# shellcheck disable=SC2154,SC2034 # run.sh sets `root`, and the caller reads `emulator`.
# For the `run` scripts that build for another system. Source it after run.sh.
# Each function installs that system's tools, and sets `emulator` to the command that runs its programs.

use_wasm() {
  need "${basics[@]}" command:clang++-19=clang-19 command:wasm-ld-19=lld-19 file:/usr/lib/wasm32-wasi/libc.a=wasi-libc \
    file:/usr/lib/llvm-19/lib/wasm32-wasi/libc++.a=libc++-19-dev-wasm32 \
    file:/usr/lib/llvm-19/lib/wasm32-wasi/libc++abi.a=libc++abi-19-dev-wasm32 \
    file:/usr/lib/llvm-19/lib/clang/19/lib/wasi/libclang_rt.builtins-wasm32.a=libclang-rt-19-dev-wasm32 command:node=nodejs
  use_new_xsimd
  emulator=(node --no-warnings "$root/cmake/toolchains/wasi/run.mjs")
}

use_windows() {
  need "${basics[@]}" command:x86_64-w64-mingw32-g++-posix=g++-mingw-w64-x86-64-posix command:wine=wine \
    file:/usr/lib/wine/wine64=wine64
  mkdir -p "$root/build"
  export WINEPREFIX=$root/build/wine WINEDEBUG=-all
  emulator=(wine)
}

# Debian's xsimd knows only x86 and Neon. Without micromamba, CMake fetches a newer one.
use_new_xsimd() {
  have_command micromamba || return 0
  CMAKE_PREFIX_PATH=$(from_conda xsimd=14.2.0)
  export CMAKE_PREFIX_PATH
}
