# shellcheck shell=bash
# Builds the Python package for the scripts that use it. Source it after run.sh.
# shellcheck disable=SC2154 # run.sh sets `root`.

# Puts on PATH a Python that has the package's build requirements and numpy, and nothing else.
use_package_builder() { use_python python/requirements.txt build/package/builder; }

# Builds a wheel if a source has changed, installs it in build/package/installed, and puts that on PYTHONPATH.
use_package() {
  local folder=$root/build/package
  need "command:${CXX:-c++}=g++" command:cmake=cmake command:ninja=ninja-build \
    'file:/usr/include/python3*/Python.h=python3-dev' || return
  (
    take_turn package
    cd "$root" || exit
    local stamp=$folder/installed/.built log
    [[ -f $stamp && -z $(find CMakeLists.txt cmake include pyproject.toml python -newer "$stamp") ]] && exit
    use_package_builder || exit
    echo "qkern: building the Python package in build/package" >&2
    rm -rf "$folder"/{wheel,installed}
    touch "$folder/started"
    # Without isolation the build folder can be kept, and so the kernels are compiled only when they change.
    log=$(pip wheel . --no-deps --no-build-isolation --wheel-dir "$folder/wheel" \
      --config-settings build-dir="$folder/cmake" ${QKERN_WERROR:+--config-settings cmake.define.QKERN_WERROR=ON} 2>&1 &&
      pip install --no-deps --target "$folder/installed" "$folder"/wheel/*.whl 2>&1) || { echo "$log" >&2 && exit 1; }
    mv "$folder/started" "$stamp"
  ) || return
  export PYTHONPATH=$folder/installed
}

# Prints what python/qkern/_core.pyi must hold, for the package that use_package installed.
print_package_stub() (
  use_python && use_package_builder && cd "$root" || exit
  local stub=build/package/_core.pyi
  python -B -m nanobind.stubgen --quiet --exclude-values --module qkern._core --output-file "$stub" &&
    ruff check --quiet --select I,F401 --fix "$stub" >&2 || exit
  printf '%s\n' '# Made by tests/python/run --stub. nanobind writes an array of any dtype as a bare NDArray.' \
    '# mypy: disable-error-code="type-arg"'
  ruff format --stdin-filename _core.pyi <"$stub"
)
