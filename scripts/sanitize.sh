#!/usr/bin/env bash
# Runs the simulator's tests under the address and undefined-behaviour sanitizers. Arguments go to
# GoogleTest.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"
cd "$root"

build_sanitized simulator_tests
RC_PARAMS=seed=1 exec "$sanitized/simulator_tests" --gtest_brief=1 --gtest_filter='Sim*:*/Sim*' "$@"
