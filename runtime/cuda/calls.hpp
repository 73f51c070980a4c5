#pragma once

// From a function of ours to an entry point of libcudart.

#include "runtime/cuda/device.hpp"
#include "runtime/cuda/this_call.hpp"

namespace lanewise::cudart {

// One lock serves all calls. A thread that waits for the device lets go of it.
std::recursive_mutex& runtime_mutex();
Modules& registered_modules();
// Refuses the call unless `lanewise simulate` started the process.
Device& the_device();

enum class Role {
  query,  // It works though the device has failed.
  ordinary,
  work,  // A launch, a copy or a free: a refusal is a finding, unless the program fetches it.
};

// Keeps the exception that is being handled as the thread's last error.
Status status_of_exception(Role role);
// The program has fetched that error, so it knows of its refused calls.
void withdraw_refusals();
Device& device_for(Role role);

template <auto kFunction, Role kRole>
struct Guarded;

template <class... Args, void (*kFunction)(Device&, Args...), Role kRole>
struct Guarded<kFunction, kRole> {
  static Status call(Args... args) noexcept {
    const std::lock_guard held(runtime_mutex());
    try {
      kFunction(device_for(kRole), args...);
      return Status::success;
    } catch (...) {
      return status_of_exception(kRole);
    }
  }
};

// Its name has no `_ptsz`, `_ptds` or `_v2`. One that ends in "@12" is CUDA 12's own form.
struct Entry {
  std::string_view name;
  void* function;
};
using Entries = std::vector<Entry>;

template <auto kFunction, Role kRole = Role::ordinary>
Entry entry(std::string_view name) {
  return {name, reinterpret_cast<void*>(&Guarded<kFunction, kRole>::call)};
}

// For a function that guards itself.
template <class Function>
Entry unguarded(std::string_view name, Function* function) {
  return {name, reinterpret_cast<void*>(function)};
}

// For advice to the hardware, which changes no result.
inline void take_hint(Device& /*device*/) {}

inline void require_device(int ordinal) { require(ordinal == 0, Status::invalid_device); }

// One that is not simulated gets a function that fails by name.
void* function_for(std::string_view name, int major);

Entries device_calls();
Entries memory_calls();
Entries copy_calls();
Entries texture_calls();
Entries kernel_calls();
Entries stream_calls();
Entries graph_calls();

}  // namespace lanewise::cudart
