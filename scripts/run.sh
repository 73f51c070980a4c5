#!/usr/bin/env bash
# Installs what is missing, builds lanewise and runs it: `run`, if there are no arguments.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

install_missing "${build_packages[@]}"
build_target lanewise
exec "$build/lanewise" "${@:-run}"
