# shellcheck shell=bash
# shellcheck disable=SC2154 # run.sh sets `root`.
# For the `run` scripts that can use OpenCL. Source it after run.sh.

# Installs the loader and the bindings, and PoCL if there is no driver. Mesa's may have no device, and so do not count.
need_opencl() {
  need header:CL/opencl.hpp=opencl-clhpp-headers 'file:/usr/lib/*/libOpenCL.so=ocl-icd-opencl-dev'
  local driver
  for driver in /etc/OpenCL/vendors/*.icd; do
    [[ ! -e $driver || $driver == */mesa.icd || $driver == */rusticl.icd ]] || return 0
  done
  need file:/etc/OpenCL/vendors/pocl.icd=pocl-opencl-icd
}

# use_driver pocl|rusticl  Installs a driver for CPUs, and hides all others from the programs that start after this.
use_driver() {
  if [[ $1 == pocl ]]; then
    need file:/etc/OpenCL/vendors/pocl.icd=pocl-opencl-icd
  else
    need file:/etc/OpenCL/vendors/rusticl.icd=mesa-opencl-icd
    export RUSTICL_ENABLE=llvmpipe LP_CL=1
  fi
  export OCL_ICD_VENDORS=/etc/OpenCL/vendors/$1.icd
}

# target_among ARGUMENT...  Prints the value of --target, if there is one.
target_among() {
  local argument previous='' target=''
  for argument; do
    [[ $previous == --target ]] && target=$argument
    [[ $argument == --target=* ]] && target=${argument#*=}
    previous=$argument
  done
  echo "$target"
}

# build_for TARGET PRESET PROGRAM  Builds PROGRAM, or PROGRAM_opencl if TARGET is opencl, and prints which it was.
# Without OpenCL it is PROGRAM all the same, which then says what is missing.
build_for() {
  local program=$3 folder=$root/build/$2
  [[ $1 != opencl ]] || need_opencl || true
  build "$2" "$program" || return
  if [[ $1 == opencl ]]; then
    # The folder may have been configured before OpenCL was installed.
    grep -q "${program}_opencl" "$folder/build.ninja" || (take_turn "$2" && cmake "$folder" >/dev/null)
    if grep -q "${program}_opencl" "$folder/build.ninja"; then
      program+=_opencl
      build "$2" "$program" || return
    fi
  fi
  echo "$program"
}
