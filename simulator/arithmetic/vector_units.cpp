// Highway compiles this file, and so each *_inl.hpp, once for each instruction set. Only its
// headers are used: Debian has no static library of it, and the program must run without one.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>

#include "simulator/arithmetic/row_code.hpp"
#include "simulator/program/approximation.hpp"

#define HWY_IS_DEBUG_BUILD 0
#define HWY_DISABLE_PCLMUL_AES
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#define HWY_TARGET_INCLUDE "simulator/arithmetic/vector_units.cpp"
#include <hwy/foreach_target.h>
// After that:
#include <hwy/highway.h>

#undef LANEWISE_HAS_VECTORS
#define LANEWISE_HAS_VECTORS (HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128)
#if LANEWISE_HAS_VECTORS
#include <hwy/contrib/math/math-inl.h>
#endif

HWY_BEFORE_NAMESPACE();
namespace lanewise::sim::HWY_NAMESPACE {
namespace {

#include "simulator/arithmetic/rows_inl.hpp"
//
#include "simulator/arithmetic/places_inl.hpp"
#if LANEWISE_HAS_VECTORS
#include "simulator/arithmetic/each_lane_inl.hpp"
// Each builds on those before it.
#include "simulator/arithmetic/doubles_inl.hpp"
//
#include "simulator/arithmetic/functions_inl.hpp"
//
#include "simulator/arithmetic/floats_inl.hpp"
#include "simulator/arithmetic/integers_inl.hpp"
#endif

RowCode::Run choose([[maybe_unused]] const RowCode& code) {
#if LANEWISE_HAS_VECTORS
  const Instruction& instruction = *code.instruction;
  RowCode::Run run = instruction.out[0].is_wide() ? on_bits<u64>(code) : on_bits<u32>(code);
  if (run == nullptr) run = involves_floats(instruction) ? on_floats(code) : on_integers(code);
  return run != nullptr ? run : through_doubles(instruction);
#else
  return nullptr;
#endif
}

#undef LANEWISE_NAME_OF
#undef LANEWISE_QUOTED
#define LANEWISE_QUOTED(name) #name
#define LANEWISE_NAME_OF(name) LANEWISE_QUOTED(name)
constexpr VectorUnit kUnit{LANEWISE_NAME_OF(HWY_NAMESPACE),
                           choose,
                           nonzero,
                           {blend<u32>, blend<u64>},
                           {spread<u32>, spread<u64>},
                           multiply,
                           find_places,
                           {gather<u8>, gather<std::uint16_t>, gather<u32>, gather<u64>},
                           {scatter<u8>, scatter<std::uint16_t>, scatter<u32>, scatter<u64>}};

}  // namespace
}  // namespace lanewise::sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise::sim {

std::span<const VectorUnit* const> vector_units() {
  // It is never destroyed, since a program's own exit handlers may still launch.
  static const auto& units = *new auto([] {
    std::vector<const VectorUnit*> found;
#if HWY_ARCH_X86
    __builtin_cpu_init();
#endif
#if HWY_TARGETS & HWY_AVX3
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw"))
      found.push_back(&N_AVX3::kUnit);
#endif
#if HWY_TARGETS & HWY_AVX2
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi2"))
      found.push_back(&N_AVX2::kUnit);
#endif
#if HWY_TARGETS & HWY_SSE4
    if (__builtin_cpu_supports("sse4.2")) found.push_back(&N_SSE4::kUnit);
#endif
    found.push_back(&HWY_NAMESPACE::kUnit);
    return found;
  }());
  return units;
}

}  // namespace lanewise::sim
#endif
