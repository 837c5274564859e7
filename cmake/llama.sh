# shellcheck shell=bash
# Installs llama.cpp for the tests and benchmarks of the weight formats. Source it after run.sh.

# Sets QKERN_GGML to ggml's quantizers, which need nothing else of llama.cpp's 1 GB.
use_ggml() {
  have_command micromamba || { echo "qkern: ggml comes from conda-forge, and there is no micromamba" >&2 && return 1; }
  local prefix
  prefix=$(from_conda 'llama.cpp=9222=cpu*' libstdcxx libgcc) || return
  export QKERN_GGML=$prefix/lib/libggml-base.so
}

# Puts llama.cpp's programs on PATH.
use_llama_programs() {
  local prefix
  prefix=$(from_conda 'llama.cpp=9222=cpu*' libstdcxx libgcc libgomp libvulkan-loader openssl mkl=2026) || return
  PATH=$prefix/bin:$PATH
}
