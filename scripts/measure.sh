#!/usr/bin/env bash
# measure.sh CARD [SET...] renews docs/results/ on an NVIDIA GPU. CARD names the files, as in
# nvidia-h100. By default every set is run. scripts/tables.py then renews the docs.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
lanewise=${LANEWISE_BINARY:-$root/build/lanewise}
card=${1:?usage: measure.sh CARD [course lessons sizes distributions shapes deep suspects texture mma ops]}
shift
(($# > 0)) || set -- course lessons sizes distributions shapes deep suspects texture mma ops

primitives=(reduce/u32 scan/inclusive compact histogram sort)
for name; do
  folder=$name
  case $name in
    course) what=() folder=. ;;
    lessons) what=('pitfall-*') ;;
    sizes) what=("${primitives[@]}" --set 'n=2^10,2^12,2^14,2^18,2^22,2^26') ;;
    distributions) what=("${primitives[@]}" --set 'n=2^26' --set 'distribution=all-equal,sorted,low-entropy') ;;
    shapes) what=(gemm/f32 gemm/f16 --set 'm=1,16,128,1000') ;;
    deep) what=(gemm/f32 gemm/f16 --set m=512 --set n=512 --set k=16384) ;;
    suspects) what=(coalescing bank-conflicts) ;;
    texture) what=(texture) ;;
    mma) what=(op-mma) ;;
    ops) what=('op-[!m]*' 'op-match-*') ;;
    *) echo "measure.sh: there is no set '$name'" >&2 && exit 2 ;;
  esac
  "$lanewise" run "${what[@]}" --require-gpu --json "$root/docs/results/$folder/$card.json"
done
