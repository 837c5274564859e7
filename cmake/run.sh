# shellcheck shell=bash
# What the `run` scripts share: installing what is missing, and building a preset. Everything here prints to stderr.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

have_command() { command -v "$1" >/dev/null; }
have_file() { compgen -G "$1" >/dev/null; }
have_header() {
  local folder
  for folder in /usr/include /usr/local/include /opt/homebrew/include ${CONDA_PREFIX:+"$CONDA_PREFIX/include"}; do
    [[ -e $folder/$1 ]] && return 0
  done
  return 1
}

# take_turn NAME  Makes scripts that run at the same time wait for each other, until the calling subshell ends.
take_turn() {
  have_command flock || return 0
  mkdir -p "$root/build"
  exec 9>"$root/build/.$1.lock"
  flock 9
}

# need KIND:NAME=PACKAGE...  Installs each Debian package whose command, file or header is not there.
need() (
  take_turn install
  local wanted probe missing=()
  for wanted; do
    probe=${wanted%=*}
    "have_${probe%%:*}" "${probe#*:}" || missing+=("${wanted##*=}")
  done
  ((${#missing[@]})) || return 0

  if ! have_command apt-get; then
    echo "qkern: there is no apt-get here. If the build fails, install your system's ${missing[*]}" >&2
    return 0
  fi
  local as_root=(env DEBIAN_FRONTEND=noninteractive) log
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
  echo "qkern: installing ${missing[*]}" >&2
  if ! log=$("${as_root[@]}" apt-get update -qq 2>&1
    "${as_root[@]}" apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}" 2>&1); then
    printf '%s\nqkern: could not install %s\n' "$log" "${missing[*]}" >&2
    return 1
  fi
)

# use_python [REQUIREMENTS [FOLDER]]  Installs a file's pinned packages, in build/python by default, and puts that Python on PATH.
use_python() {
  local requirements=${1:-.ci/requirements.txt} environment=$root/${2:-build/python}
  local installed=$environment/${requirements//\//-}
  need command:python3=python3 || return
  python3 -c 'import ensurepip' 2>/dev/null || need 'file:/usr/lib/python3*/ensurepip=python3-venv' || return
  (
    take_turn python
    cmp -s "$root/$requirements" "$installed" && exit
    echo "qkern: installing the packages of $requirements in ${environment#"$root"/}" >&2
    [[ -x $environment/bin/pip ]] || python3 -m venv "$environment" || exit
    "$environment/bin/pip" install --quiet --disable-pip-version-check -r "$root/$requirements" >&2 || exit
    cp "$root/$requirements" "$installed"
  ) || return
  PATH=$environment/bin:$PATH
}

# from_conda NAME[=VERSION[=BUILD]]...  Installs just those packages of conda-forge. Their prefix goes to stdout.
from_conda() (
  take_turn conda
  local prefix log
  prefix=$root/build/conda/$(IFS=_ && tr -s '=*' - <<<"$*")
  if [[ ! -f $prefix/.complete ]]; then
    echo "qkern: installing ${*%%=*} in build/conda" >&2
    rm -rf "$prefix"
    log=$(micromamba create -y -p "$prefix" --override-channels -c conda-forge --no-deps "$@" 2>&1) ||
      { echo "$log" >&2 && return 1; }
    touch "$prefix/.complete"
  fi
  echo "$prefix"
)

# shellcheck disable=SC2034
basics=("command:${CXX:-c++}=g++" command:cmake=cmake command:ninja=ninja-build header:xsimd/xsimd.hpp=libxsimd-dev)

# build PRESET [-DNAME:TYPE=VALUE...] [TARGET...]  Builds in build/PRESET. It is silent when there is nothing to do.
build() (
  take_turn "$1"
  local preset=$1 log settings=() is_configured=true
  local folder=$root/build/$preset
  local cache=$folder/CMakeCache.txt
  shift
  if [[ ! -f $folder/build.ninja ]] || ! grep -qxF "CMAKE_HOME_DIRECTORY:INTERNAL=$root" "$cache"; then
    rm -f "$cache"
    is_configured=false
  fi
  while [[ ${1:-} == -D* ]]; do
    grep -qsxF "${1#-D}" "$cache" || is_configured=false
    settings+=("$1")
    shift
  done
  if ! $is_configured; then
    echo "qkern: building in build/$preset" >&2
    log=$(cmake -S "$root" --preset "$preset" ${QKERN_WERROR:+-DQKERN_WERROR=ON} ${settings[@]+"${settings[@]}"} 2>&1) ||
      { echo "$log" >&2 && return 1; }
  fi
  log=$(cmake --build "$folder" --parallel "$(getconf _NPROCESSORS_ONLN)" --target "${@:-all}" 2>&1) ||
    { echo "$log" >&2 && return 1; }
)
