#!/usr/bin/env bash
# Runs the formatter and the linters, with warnings as errors. Run scripts/test.sh first:
# clang-tidy needs its build. An argument, such as common_run, tidies only the parts so named.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"
cd "$root"

# Older versions of clang-tidy also go through the system's headers, which takes four times as long.
install_missing clang-format clang-tidy-22 shellcheck git python3 python3-pip mypy node-typescript
ruff=$build/ruff-0.17.8  # Debian 12 has none.
[[ -x $ruff/bin/ruff ]] || PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet \
  --disable-pip-version-check --target "$ruff" "ruff==${ruff##*-}"

sources() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

# Files are tidied in the batches that they are compiled in. A batch is tidied again only if one of
# the project's files in it, or the rules, have changed since it last passed.
tidy() {
  local files stamp
  mapfile -t files < <(g++ -MM -MG -nostdinc -nostdinc++ -I. "$1" | grep -oE '[^ ]+\.[ch]pp' | sort -u)
  stamp=$passed/$({ clang-tidy-22 --version; cat .clang-tidy "${files[@]}" 2>/dev/null; } | sha256sum | cut -c1-40)
  [[ -e $stamp ]] && return 0
  clang-tidy-22 -p "$build" --quiet --config-file=.clang-tidy --extra-arg=-Wno-unknown-warning-option \
    --extra-arg=-Wno-deprecated-declarations --extra-arg=-Qunused-arguments "$1" \
    2> >(grep -v 'warnings\? generated' >&2) && touch "$stamp"
}

sources '*.cpp' '*.hpp' 'primitives/*.h' 'examples/*.c' '*.cu' '*.cuh' | xargs -0 clang-format --dry-run --Werror
shellcheck --external-sources scripts/*.sh tests/*.sh completions/*.bash .ci/run
sources '*.py' | xargs -0 "$ruff/bin/ruff" check --quiet --no-cache
mypy --strict --cache-dir=/dev/null --no-error-summary scripts/*.py
sources '*.js' | xargs -0 tsc --checkJs --noEmit --strict --target es2022
scripts/tables.py --check

passed=${XDG_CACHE_HOME:-$HOME/.cache}/lanewise/tidy
mkdir -p "$passed"
export -f tidy
export build passed
# shellcheck disable=SC2016  # The inner shell expands it.
sed -n 's/^ *"file": "\(.*\.c[px][px]\)"$/\1/p' "$build/compile_commands.json" | grep -F -e "${1:-/}" | tr '\n' '\0' |
  xargs -0 -P "$(nproc)" -n 1 bash -c 'tidy "$0"'
echo "lint: clean"
