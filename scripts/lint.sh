#!/usr/bin/env bash
# Runs the formatter and the linters, with warnings as errors. Run scripts/test.sh first:
# clang-tidy needs its build. Arguments name the sources to tidy; by default, all of them.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"
cd "$root"

install_missing clang-format clang-tidy shellcheck git python3 mypy node-typescript

sources() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

# A file is tidied again only if it, a header of the project that it includes, or the rules have
# changed since it last passed.
tidy() {
  local headers stamp
  grep -qF "/$1\"" "$build/compile_commands.json" || return 0 # CUDA's, in a Vulkan-only build.
  mapfile -t headers < <(g++ -MM -MG -nostdinc -nostdinc++ -I. "$1" | grep -oE '[a-z_0-9/]+\.[ch]pp' | sort -u)
  stamp=$passed/$({ clang-tidy --version; sha256sum .clang-tidy "${headers[@]}" 2>/dev/null; } | sha256sum | cut -c1-40)
  [[ -e $stamp ]] && return 0
  clang-tidy -p "$build" --quiet --extra-arg=-Wno-unknown-warning-option "$1" \
    2> >(grep -v 'warnings\? generated' >&2) && touch "$stamp"
}

sources '*.cpp' '*.hpp' '*.cu' '*.cuh' | xargs -0 clang-format --dry-run --Werror
shellcheck --external-sources scripts/*.sh tests/*.sh completions/*.bash .ci/run
mypy --strict --cache-dir=/dev/null --no-error-summary scripts/*.py
sources '*.js' | xargs -0 tsc --checkJs --noEmit --strict --target es2022
scripts/tables.py --check

passed=${XDG_CACHE_HOME:-$HOME/.cache}/lanewise/tidy
mkdir -p "$passed"
export -f tidy
export build passed
# shellcheck disable=SC2016  # The inner shell expands it.
if (($# > 0)); then printf '%s\0' "$@"; else sources '*.cpp'; fi |
  xargs -0 -P "$(nproc)" -n 1 bash -c 'tidy "$0"'
echo "lint: clean"
