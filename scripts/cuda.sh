# shellcheck shell=bash
# Part of setup.sh: finds a CUDA Toolkit, or fetches NVIDIA's compiler where lanewise looks for it.

fetched_cuda=${XDG_DATA_HOME:-$HOME/.local/share}/lanewise/cuda
cuda_wheels=$(dirname "${BASH_SOURCE[0]}")/cuda-wheels.txt

# Prints the folder of the first toolkit whose nvcc is 12.4 or later.
installed_cuda() {
  local folder folders=("${CUDA_HOME:-}" "${CUDA_PATH:-}")
  if folder=$(command -v nvcc); then folders+=("$(dirname "$(dirname "$(realpath "$folder")")")"); fi
  folders+=(/usr/local/cuda /opt/cuda)
  for folder in "${folders[@]}"; do
    [[ $folder == /* && $folder != "$fetched_cuda" ]] || continue
    [[ $("$folder/bin/nvcc" --version 2>/dev/null) =~ release\ ([0-9]+)\.([0-9]+) ]] || continue
    if ((100 * BASH_REMATCH[1] + BASH_REMATCH[2] >= 1204)); then echo "$folder" && return; fi
  done
  return 1
}

# CUDA 13's code needs driver 580.
has_driver_for_cuda_12() {
  [[ $(nvidia-smi --query-gpu=driver_version --format=csv,noheader 2>/dev/null) =~ ^([0-9]+)\. ]] &&
    ((BASH_REMATCH[1] < 580))
}

announce_cuda() {
  echo "lanewise: fetching NVIDIA's CUDA compiler $1 into $fetched_cuda, under NVIDIA's licence" \
    "(https://docs.nvidia.com/cuda/eula); LANEWISE_FETCH_CUDA=no prevents this" >&2
}

# The folder appears whole or not at all.
fetch_cuda_wheels() (
  cmp -s "$cuda_wheels" "$fetched_cuda/lanewise-packages" && exit
  python3 -m pip --version >/dev/null 2>&1 || install_missing python3-pip
  announce_cuda "13.2 from PyPI"
  mkdir -p "$(dirname "$fetched_cuda")" && scratch=$(mktemp -d "$fetched_cuda.XXXXXX") || exit
  trap 'rm -rf "$scratch"' EXIT
  TMPDIR=$scratch PIP_ROOT_USER_ACTION=ignore PIP_USER=no PIP_REQUIRE_VIRTUALENV=no python3 -m pip install --quiet \
    --disable-pip-version-check --no-cache-dir --no-deps --only-binary :all: --retries 2 --require-hashes \
    --requirement "$cuda_wheels" --target "$scratch/wheels" >&2 || exit
  made=$scratch/wheels/nvidia/cu13
  # nvcc and CMake expect the links that a toolkit has.
  ln -s lib "$made/lib64" && ln -s libcudart.so.13 "$made/lib/libcudart.so" &&
    cp "$scratch"/wheels/nvidia_cuda_nvcc-*/licenses/License.txt "$made" &&
    cp "$cuda_wheels" "$made/lanewise-packages" && rm -rf "$fetched_cuda" && mv -T "$made" "$fetched_cuda"
)

# NVIDIA's wheels of CUDA 12 have no nvcc.
fetch_cuda_12() {
  local platform=linux-64
  [[ $(uname -m) == x86_64 ]] || platform=linux-aarch64
  local packages=(cuda-{nvcc-tools,nvcc-impl,nvvm-tools,nvvm-impl,crt-tools}"=12.4.131"
    cuda-{crt,nvcc}"-dev_$platform=12.4.131" cuda-{nvrtc,nvdisasm}"=12.4.127"
    cuda-{cudart,cudart-dev,cudart-static,cccl}"_$platform=12.4.127")
  [[ $(cat "$fetched_cuda/lanewise-packages" 2>/dev/null) == "${packages[*]}" ]] && return
  announce_cuda "12.4, for this driver, from conda-forge"
  conda_install "$fetched_cuda" "${packages[@]}"
}

fetch_cuda() {
  if has_driver_for_cuda_12 && conda_program >/dev/null; then fetch_cuda_12; else fetch_cuda_wheels; fi
}

# Prints the folder of the toolkit to build with, if there is one or one can be had.
current_cuda() {
  installed_cuda && return
  if [[ -z ${LANEWISE_CUDA_HOME:-} && ! ${LANEWISE_FETCH_CUDA:-} =~ ^(no|0|off|false)$ ]]; then
    fetch_cuda || echo "lanewise: NVIDIA's compiler could not be fetched; the message is above" >&2
  fi
  local folder=${LANEWISE_CUDA_HOME:-$fetched_cuda}
  if [[ -x $folder/bin/nvcc ]]; then echo "$folder"; fi
}
