#pragma once

#include <lanewise/primitives.h>

#include <exception>

namespace lanewise::primitives {

// Thrown inside the library, and returned at its edge.
struct Refusal {
  LwResult result;
};

inline void require(bool holds, LwResult otherwise = LW_ERROR_INVALID_ARGUMENT) {
  if (!holds) throw Refusal{otherwise};
}

template <class Action>
LwResult result_of(const Action& action) noexcept {
  try {
    action();
    return LW_SUCCESS;
  } catch (const Refusal& refusal) {
    return refusal.result;
  } catch (const std::exception&) {  // Nothing else that it calls can fail.
    return LW_ERROR_OUT_OF_MEMORY;
  }
}

// A Vulkan function, from either vkGet*ProcAddr.
#define LANEWISE_LOAD(get, owner, name) \
  reinterpret_cast<PFN_##name>(::lanewise::primitives::loaded((get)(owner, #name)))

inline PFN_vkVoidFunction loaded(PFN_vkVoidFunction function) {
  require(function != nullptr, LW_ERROR_FEATURE_NOT_ENABLED);
  return function;
}

}  // namespace lanewise::primitives
