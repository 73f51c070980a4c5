#!/usr/bin/env bash
# fuzz.sh [SECONDS [TARGET...]] fuzzes each target for SECONDS (60), under the address and
# undefined-behaviour sanitizers. An input that fails is left in build/fuzz/; keep it in fuzz/found/.
#   parsers     .npy files and expressions
#   fatbin      the device code of a CUDA program
#   spirv, ptx  a .spv or a .ptx, through lowering and a short run on the simulator
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"
cd "$root"

seconds=${1:-60}
targets=("${@:2}")
((${#targets[@]} > 0)) || targets=(parsers fatbin spirv ptx)
seeds=$build/fuzz/seeds

# fuzz TARGET PROGRAM [OPTION...]
fuzz() {
  "$sanitized/$2" -max_total_time="$seconds" -timeout=20 -artifact_prefix="$build/fuzz/$1-" \
    "${@:3}" "$build/fuzz/$1"
}

for target in "${targets[@]}"; do
  corpus=$build/fuzz/$target
  case $target in
    parsers)
      build_sanitized fuzz_parsers
      mkdir -p "$corpus"
      cp tests/pairs/block-sum/sums.npy examples/argmax/value.npy "$corpus"
      head -c 1200 examples/quantise/y.npy >"$corpus/records"
      printf 'ceil_div(n, 128) << 2 %% max(-x, 1e3, inf) / 0x10' >"$corpus/expression"
      fuzz parsers fuzz_parsers -max_len=1200 -malloc_limit_mb=16
      ;;
    fatbin)
      build_sanitized fuzz_fatbin
      mkdir -p "$corpus"
      cp tests/data/fatbins/* "$corpus"
      fuzz fatbin fuzz_fatbin -max_len=8192 -malloc_limit_mb=64
      ;;
    spirv | ptx)
      build_sanitized fuzz_simulator write_seeds simulator_tests
      if [[ ! -f $seeds/affine.ptx ]]; then  # It is the last of them.
        "$sanitized/write_seeds" "$seeds"
        LANEWISE_KEEP_SPIRV=$seeds "$sanitized/simulator_tests" --gtest_brief=1 --gtest_filter='*/SimShader.*'
        cp tests/pairs/forms/affine.ptx "$seeds"
      fi
      mkdir -p "$corpus"
      find "$seeds" fuzz/found -name "*.${target/spirv/spv}" -size -20k -exec cp -t "$corpus" {} +
      # With no toolkit, no assembler refuses bad PTX before the simulator sees it.
      LANEWISE_CUDA_HOME=$corpus fuzz "$target" fuzz_simulator -max_len=20480 -mutate_depth=2 \
        -malloc_limit_mb=512
      ;;
    *) fail "there is no target '$target'; there are parsers, fatbin, spirv and ptx" ;;
  esac
done
