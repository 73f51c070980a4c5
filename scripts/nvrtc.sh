#!/usr/bin/env bash
# Installs NVIDIA's run-time compiler, disassembler and CUDA headers from conda-forge, under NVIDIA's
# licence, where lanewise looks for them. With these, kernels are checked and simulated on any machine.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

conda_program >/dev/null || fail "this needs micromamba, mamba or conda on PATH"
platform=linux-64
[[ $(uname -m) == x86_64 ]] || platform=linux-aarch64
folder=${XDG_DATA_HOME:-$HOME/.local/share}/lanewise/cuda
conda_install "$folder" cuda-nvrtc=13.2.78 "cuda-cudart-dev_$platform=13.2.75" \
  "cuda-crt-dev_$platform=13.2.78" "cuda-cccl_$platform=13.2.75" cuda-nvdisasm=13.2.51 ||
  fail "the packages could not be installed; the message is above"
echo "NVRTC is in $folder. Delete that folder to remove it."
