#!/usr/bin/env bash
# Fuzzes the .npy and expression parsers under the address and undefined-behaviour sanitizers,
# for SECONDS (60). An input that fails is left in build/fuzz/.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"
cd "$root"

install_missing clang libclang-rt-dev libfmt-dev
corpus=$build/fuzz/corpus
mkdir -p "$corpus"
cp tests/pairs/block-sum/sums.npy examples/argmax/value.npy "$corpus"
head -c 1200 examples/quantise/y.npy >"$corpus/records"
printf 'ceil_div(n, 128) << 2 %% max(-x, 1e3, inf) / 0x10' >"$corpus/expression"

clang++ -std=c++20 -g -O1 -I. -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
  fuzz/parsers.cpp common/pair/expression.cpp common/io/{npy,files,host_memory,watch}.cpp \
  common/data/{element,float_format,record}.cpp common/plan/params.cpp common/text.cpp -lfmt -o "$build/fuzz/parsers"
exec "$build/fuzz/parsers" -max_total_time="${1:-60}" -max_len=1200 -malloc_limit_mb=16 \
  -artifact_prefix="$build/fuzz/" "$corpus"
