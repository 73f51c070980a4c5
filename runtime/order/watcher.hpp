#pragma once

// liblanewise_preload.so is loaded before libc into every process of a simulated run. It lets a
// runtime protect pages without the program noticing, and does nothing until one asks.

#include <csignal>
#include <cstddef>

namespace lanewise::preload {

struct Watcher {
  // For SIGSEGV and SIGTRAP. Unless it returns true, the program's own handler gets the signal.
  bool (*claims_signal)(int signal, siginfo_t* info, void* context);

  // Round a call that hands memory to the kernel, where a protected page would be an EFAULT.
  void (*before_call)(const void* bytes, std::size_t size);
  void (*after_call)(const void* bytes, std::size_t size, std::size_t used, bool writes);
};

// The watcher and its code must last as long as the process.
constexpr const char* kAddWatcher = "lanewise_add_watcher";
using AddWatcher = void(const Watcher* watcher);

}  // namespace lanewise::preload
