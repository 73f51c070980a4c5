#!/usr/bin/env bash
# Compiles the library's shaders into primitives/spirv/, which is committed so that the library's users
# need no compiler. Run it after a change to one of them. GLSLANG names glslangValidator.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

out=primitives/spirv
made=$(mktemp -d)
trap 'rm -rf "$made"' EXIT

# A module is named for its shader, and for the define that cannot be a specialization constant.
for module in clear compact scan reduce.IS_FLOAT_{0,1} histogram.PLACES_{1,4} sort{,_block}.UNROLL_{0,1}; do
  defines=(-DLIBRARY)
  if [[ $module =~ \.(.*)_(.)$ ]]; then defines+=("-D${BASH_REMATCH[1]}=${BASH_REMATCH[2]}"); fi
  "${GLSLANG:-glslangValidator}" --quiet --target-env vulkan1.2 -Ishaders/include "${defines[@]}" \
    '-P#extension GL_GOOGLE_include_directive : require' --depfile "$made/$module.d" \
    "shaders/${module%.*}.comp" -o "$made/$module.spv"
done

# The test `library-spirv` holds the sources to these sums.
rm -f $out/*.spv
mv "$made"/*.spv $out
cat "$made"/*.d | grep -oE 'shaders/[^ ]+' | LC_ALL=C sort -u | xargs sha256sum >$out/sources.sha256
