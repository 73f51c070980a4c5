#pragma once

// What the forwarders and liblanewise_cuda.so know of each other.

#include <atomic>

namespace lanewise::cudart {

struct EntryPoint {
  const char* name;
  int major;  // of the libcudart that exports it; 0 for another of NVIDIA's libraries
  std::atomic<void*> function = nullptr;  // found at the first call
};

// Notes the call that this thread is making, and gives the function to go on to.
using Enter = void*(EntryPoint* entry);
constexpr const char* kEnter = "lanewise_cuda_enter";
constexpr const char* kImplementation = "liblanewise_cuda.so";

}  // namespace lanewise::cudart
