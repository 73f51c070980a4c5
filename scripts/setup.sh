# shellcheck shell=bash
# Shared by the other scripts: installs what is missing, and builds. Everything that it prints
# goes to standard error, so that lanewise's own output can be piped.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build
sanitized=$build/sanitized
# shellcheck source=scripts/cuda.sh
source "$root/scripts/cuda.sh"

# shellcheck disable=SC2034  # The scripts that source this one use them.
{
  build_packages=(g++ cmake ninja-build libvulkan1 libvulkan-dev libvulkan-volk-dev libshaderc-dev
    glslang-dev spirv-tools spirv-headers python3 mesa-vulkan-drivers libcli11-dev libfmt-dev
    nlohmann-json3-dev libstb-dev libtomlplusplus-dev libxxhash-dev libhwy-dev libzstd-dev liblz4-dev
    libminizip-dev zlib1g-dev glslc)
  test_packages=(libgtest-dev libgmock-dev librapidcheck-dev vulkan-validationlayers git pkgconf zip)
  toolchain_packages=(shaderc=2026.3 glslang=16.6.0 spirv-tools=2026.4 libvulkan-headers=1.4.341)
}

fail() {
  echo "lanewise: $*" >&2
  exit 3
}

install_missing() {
  if ! command -v apt-get >/dev/null; then
    [[ -x $build/lanewise ]] ||
      echo "lanewise: this is not Debian or Ubuntu, so install your system's equivalents of: $*" >&2
    return
  fi
  local missing=() package sudo=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status} ' "$package" 2>/dev/null) =~ (^| )installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "sudo was not found; as root, run: apt-get install ${missing[*]}"
    sudo=(sudo)
  fi
  echo "lanewise: installing with ${sudo[*]:+sudo }apt-get: ${missing[*]}" >&2
  # One unreachable source fails the update, and need not be one that these packages come from.
  "${sudo[@]}" apt-get -qq update >&2 || true
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends \
    "${missing[@]}" >&2 ||
    fail "the packages could not be installed; Debian 12 and Ubuntu 24.04 are the oldest that have them"
}

# Elsewhere than on Debian it may be a snap, as on Ubuntu, so it is left to the user.
install_browser() {
  if ! command -v chromium >/dev/null && grep -qsx ID=debian /etc/os-release; then
    install_missing chromium
  fi
}

conda_program() { command -v micromamba || command -v mamba || command -v conda; }

# conda_install FOLDER PACKAGE... makes an environment of exactly those conda-forge packages, unless
# it is there already. What they depend on, a C++ runtime, is the system's.
conda_install() {
  local folder=$1 conda
  shift
  [[ $(cat "$folder/lanewise-packages" 2>/dev/null) == "$*" ]] && return
  conda=$(conda_program) || return
  echo "lanewise: installing from conda-forge into $folder: $*" >&2
  rm -rf "$folder"
  "$conda" create --quiet --yes --no-deps --override-channels --channel conda-forge \
    --prefix "$folder" "$@" >&2 && echo "$*" >"$folder/lanewise-packages"
}

# Prints the folder of the current shader toolchain, or nothing if the SDK's or the system's is used.
current_toolchain() {
  [[ -z ${VULKAN_SDK:-} && ${LANEWISE_TOOLCHAIN:-} != system ]] && conda_program >/dev/null || return 0
  if conda_install "$build/toolchain" "${toolchain_packages[@]}"; then
    echo "$build/toolchain"
  else
    echo "lanewise: conda-forge's packages could not be installed, so the system's are used" >&2
  fi
}

# build_target TARGET [CMAKE_OPTION...]. LANEWISE_CMAKE_ARGS holds any further options.
build_target() {
  local target=$1 options cuda
  shift
  read -ra options <<<"${LANEWISE_CMAKE_ARGS:-}"
  options+=("-DLANEWISE_TOOLCHAIN_DIR=$(current_toolchain)")
  if [[ ! -f $build/CMakeCache.txt ]] && command -v ninja >/dev/null; then options+=(-G Ninja); fi
  cuda=$(current_cuda)
  # CMake keeps the first nvcc that it saw, even one that was too old.
  if [[ $cuda == "$fetched_cuda" ]] &&
    grep -s '^CUDAToolkit_NVCC_EXECUTABLE:.*=/' "$build/CMakeCache.txt" | grep -qvF "=$cuda/"; then
    options+=(-U 'CUDAToolkit_*' -U 'CUDA_*' -U 'CMAKE_CUDA_*')
    rm -f "$build"/CMakeFiles/*/CMakeCUDACompiler.cmake
  fi
  CUDAToolkit_ROOT=${CUDAToolkit_ROOT:-$cuda} cmake -S "$root" -B "$build" --log-level=NOTICE "${options[@]}" "$@" >/dev/null ||
    fail "CMake could not configure the build; its message is above"
  cmake --build "$build" --target "$target" --parallel "$(nproc)" >&2 ||
    fail "the build failed; the compiler's message is above"
}

# build_sanitized TARGET... builds from fuzz/CMakeLists.txt, and sets the options to run them with.
build_sanitized() {
  local options
  read -ra options <<<"${LANEWISE_CMAKE_ARGS:-}"
  export LSAN_OPTIONS=suppressions=$root/fuzz/leaks.supp:print_suppressions=0
  install_missing "${build_packages[@]}" "${test_packages[@]}" clang libclang-rt-dev
  CC=clang CXX=clang++ cmake -S "$root/fuzz" -B "$sanitized" -G Ninja --log-level=NOTICE \
    "-DLANEWISE_TOOLCHAIN_DIR=$(current_toolchain)" "${options[@]}" >/dev/null ||
    fail "CMake could not configure the build; its message is above"
  cmake --build "$sanitized" --target "$@" >&2 || fail "the build failed; the compiler's message is above"
}
