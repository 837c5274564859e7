# shellcheck shell=bash
# Installs current releases of the peers under build/, since Debian's are years old. Source it after cmake/run.sh.
# Each function prints a folder, or says on stderr why there is none, and fails.

# going_without PEERS REASON
going_without() {
  echo "qkern: going on without $1, since $2" >&2
  return 1
}

is_x86_64_linux() { [[ $(uname -sm) == "Linux x86_64" ]]; }

# The folder of Python packages that holds ExecuTorch, whose wheel has XNNPACK as a shared library.
install_xnnpack() (
  is_x86_64_linux || going_without XNNPACK "this is not x86-64 Linux" || return
  PIP_NO_DEPS=1 use_python benchmarks/requirements.txt build/executorch ||
    going_without XNNPACK "ExecuTorch's wheel could not be installed" || return
  python3 -c 'import sysconfig; print(sysconfig.get_path("platlib"))'
)

# The prefix of oneDNN and OpenCV.
install_onednn_and_opencv() {
  local peers="the current oneDNN and OpenCV"
  # What the libraries that we link need in turn. OpenCV's full list would bring Qt and FFmpeg.
  local runtime=(libstdcxx libgcc libgfortran5 'lib'{blas,cblas,lapack}'=*=*netlib')
  is_x86_64_linux || going_without "$peers" "this is not x86-64 Linux" || return
  have_command micromamba || going_without "$peers" "they come from conda-forge, and there is no micromamba" || return
  from_conda 'onednn=3.13.4=omp*' libopencv=5.0.0 "${runtime[@]}" || going_without "$peers" "they could not be installed"
}

# The Python that has Pillow and torchvision. The tests of the image kernels share it.
install_image_libraries() (
  is_x86_64_linux || going_without "Pillow and torchvision" "this is not x86-64 Linux" || return
  use_python tests/images/requirements.txt build/runtimes ||
    going_without "Pillow and torchvision" "they could not be installed" || return
  command -v python
)
