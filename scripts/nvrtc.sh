#!/usr/bin/env bash
# Fetches NVIDIA's compiler, as run.sh does where there is no toolkit, and builds nothing: for an
# installed lanewise.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

fetch_cuda || fail "NVIDIA's compiler could not be fetched; the message is above"
echo "NVIDIA's compiler is in $fetched_cuda. Delete that folder to remove it."
