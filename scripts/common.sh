# shellcheck shell=bash
# Sourced first by the other scripts, which then run in the repository's root.
set -euo pipefail
script=$(realpath "$0")
cd "$(dirname "${BASH_SOURCE[0]}")/.."

export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
export CTEST_PARALLEL_LEVEL=${CTEST_PARALLEL_LEVEL:-$(nproc)}
export LACUNA=$PWD/build/release/bin/lacuna

say() { echo "== $*" >&2; }

# fail CODE MESSAGE...
fail() {
  echo "${script##*/}: ${*:2}" >&2
  exit "$1"
}

# require_known NAME KNOWN...
require_known() {
  [[ " ${*:2} " == *" $1 "* ]] || fail 2 "unknown name '$1'. Known: ${*:2}"
}

# Runs `micromamba ARGUMENT...`, or the same with mamba or conda.
conda_tool() {
  local tool
  tool=$(type -P "${MAMBA_EXE:-micromamba}" mamba "${CONDA_EXE:-conda}" | head -n 1) || true
  [[ $tool ]] || fail 1 "this step needs micromamba, mamba or conda, to install packages from conda-forge"
  "$tool" "$@"
}

# A script's opening comment is its help.
if [[ ${1:-} == -h || ${1:-} == --help ]]; then
  sed -n '2,/^[^#]/s/^# \?//p' "$script"
  exit 0
fi
