#!/usr/bin/env bash
# Installs what is missing, builds the tests and runs them. Arguments go to ctest.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

install_missing "${build_packages[@]}" "${test_packages[@]}"
install_browser
build_target all -DLANEWISE_TESTS=ON
exec ctest --test-dir "$build" --output-on-failure --no-tests=error --parallel 2 "$@"
