#pragma once

#include <dlfcn.h>

#include <atomic>
#include <span>

#include "runtime/order/watcher.hpp"

#define LANEWISE_EXPORT extern "C" __attribute__((visibility("default")))

// The definition that ours hides. It is cached with no guard, which would need libstdc++.
#define LANEWISE_NEXT(function)                                  \
  [] {                                                           \
    static std::atomic<void*> next;                              \
    if (next == nullptr) next = dlsym(RTLD_NEXT, #function);     \
    return reinterpret_cast<decltype(&(function))>(next.load()); \
  }()

namespace lanewise::preload {

std::span<const Watcher* const> watchers();

}  // namespace lanewise::preload
