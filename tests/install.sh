#!/usr/bin/env bash
# Installs lanewise outside the checkout, and uses it as a new user would.
#   install.sh build BUILD    by `cmake --install`, and from each package
#   install.sh clone SOURCE   from a fresh clone, built Vulkan-only on the system's toolchain
set -euo pipefail
trap 'echo "install.sh: line $LINENO failed: $BASH_COMMAND" >&2' ERR
set -o errtrace

script=$(realpath "${BASH_SOURCE[0]}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

completions() {
  local COMP_WORDS=(lanewise "$@") COMP_CWORD=$# COMPREPLY
  _lanewise lanewise "${COMP_WORDS[-1]}"
  echo "${COMPREPLY[*]}"
}

try_prefix() (
  prefix=$scratch/$1
  PATH=$prefix/bin:$PATH
  cd "$(mktemp -d -p "$scratch")"
  [[ $(command -v lanewise) == "$prefix/bin/lanewise" ]]
  [[ $(lanewise --version) == "lanewise "[0-9]* ]]
  [[ $(lanewise --help) == *Examples:* ]]
  [[ $(ldd "$prefix/bin/lanewise" | grep libfmt || echo "$prefix") == *"$prefix"* ]]
  [[ $(ldd "$prefix/bin/lanewise" | grep -E 'shaderc|glslang|SPIRV' | grep -cvF "$prefix") == 0 ]]
  [[ $(lanewise run ballot/random --set n=1000) == *"1 case: 1 one-sided"* ]]
  lanewise new pair
  [[ $(lanewise check pair "$prefix/share/doc/lanewise/examples/softmax") == *"2 cases: 2 one-sided"* ]]
  [[ $(lanewise explain pitfall-round) == *"naive: shown"* ]]
  [[ $(lanewise simulate lanewise check ballot/random --api vulkan --set n=1000) == *"1 one-sided"* ]]
  grep -q shfl_down "$prefix/include/lanewise/cuda_warp.glsl"
  grep -q 'MIT License' "$prefix/share/doc/lanewise/LICENSE"

  # shellcheck source=completions/lanewise.bash
  source "$prefix/share/bash-completion/completions/lanewise"
  [[ $(completions ex) == explain ]]
  [[ $(completions gr) == grade ]]
  [[ $(completions trace --lan) == --lanes ]]
  [[ $(completions check --port) == --portability ]]
  [[ $(completions run sort/) == "sort/keys sort/pairs" ]]
)

# The library's example, built by find_package and by pkg-config.
try_library() (
  prefix=$scratch/$1
  cd "$(mktemp -d -p "$scratch")"
  cp -r "$prefix/share/doc/lanewise/examples/sort-library" example
  cmake -S example -B build -DCMAKE_PREFIX_PATH="$prefix"
  cmake --build build
  [[ $(build/sort-library) == *"50000 particles are sorted"* ]]
  read -ra flags < <(PKG_CONFIG_PATH=$(echo "$prefix"/lib*/pkgconfig) pkg-config --cflags --libs lanewise)
  cc example/main.c "${flags[@]}" -lvulkan -o by-pkg-config
  [[ $(./by-pkg-config 100) == *"100 particles are sorted"* ]]
)

# As part of another project, which then gains one target and looks for no other package.
try_subdirectory() (
  cd "$(mktemp -d -p "$scratch")"
  cp "$1/examples/sort-library/main.c" .
  sed "s|find_package(lanewise REQUIRED)|add_subdirectory(\"$1\" lanewise)|" \
    "$1/examples/sort-library/CMakeLists.txt" >CMakeLists.txt
  cmake -S . -B build -DCMAKE_UNITY_BUILD=ON -DCMAKE_DISABLE_FIND_PACKAGE_{fmt,Python3}=ON
  cmake --build build
  [[ $(find build -name '*.a' -printf '%f') == liblanewise_primitives.a ]]
  [[ $(build/sort-library 100) == *"100 particles are sorted"* ]]
)

if [[ $1 == clone ]]; then
  [[ -e $2/.git ]] || { echo "skipped: $2 is not a git checkout" && exit 77; }
  git clone --quiet "file://$2" clone
  # Without optimisation, for the sake of the build's time.
  LANEWISE_FETCH_CUDA=no LANEWISE_TOOLCHAIN=system VULKAN_SDK='' \
    LANEWISE_CMAKE_ARGS="-DLANEWISE_CUDA=OFF -DCMAKE_BUILD_TYPE=None" \
    clone/scripts/run.sh --version
  cmake --install clone/build --prefix "$scratch/installed"
  rm -rf clone
  try_prefix installed
  exit
fi

cmake --install "$2" --prefix "$scratch/first"
mv first moved
try_prefix moved
try_library moved
try_subdirectory "$(dirname "$script")/.."

cpack --config "$2/CPackConfig.cmake" -B "$scratch/packages"
mkdir tar
tar -xf packages/*.tar.gz -C tar --strip-components=1
try_prefix tar
if command -v dpkg-deb >/dev/null; then
  dpkg-deb --extract packages/*.deb deb
  try_prefix deb/usr
fi
