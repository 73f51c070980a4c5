#!/usr/bin/env bash
# Builds a .deb and a .tar.gz in build/package/, with the CUB baselines for every architecture.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

install_missing "${build_packages[@]}"
build=$build/package
build_target package -DLANEWISE_ALL_GPUS=ON
