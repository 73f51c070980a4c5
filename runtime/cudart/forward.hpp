#pragma once

// The libraries that are preloaded into every process of a run need only libc. Their functions
// forward to liblanewise_cuda.so, which is opened at the first call.

#include <dlfcn.h>

#include <atomic>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "runtime/cuda/link.hpp"

namespace lanewise::cudart {

[[gnu::noinline]] inline void* enter(EntryPoint& entry) {
  static std::atomic<Enter*> found;
  if (found == nullptr) {
    Dl_info self{};
    dladdr(&found, &self);
    const char* name = std::strrchr(self.dli_fname, '/');
    char path[PATH_MAX];
    std::snprintf(path, sizeof path, "%.*s%s",
                  name == nullptr ? 0 : static_cast<int>(name + 1 - self.dli_fname), self.dli_fname,
                  kImplementation);
    void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) {
      std::fprintf(stderr, "lanewise: its CUDA runtime cannot be loaded: %s\n", dlerror());
      std::_Exit(3);
    }
    found = reinterpret_cast<Enter*>(dlsym(library, kEnter));
  }
  return found.load()(&entry);
}

// Every argument of these functions is passed in integer registers or on the stack, and none takes
// more words than this. So one signature forwards them all; spare words are read and ignored.
using W = std::uintptr_t;
using Forwarded = W(W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W);

}  // namespace lanewise::cudart

#define LANEWISE_FORWARD(name, major)                                                              \
  extern "C" __attribute__((visibility("default"))) W name(                                        \
      W a, W b, W c, W d, W e, W f, W g, W h, W i, W j, W k, W l, W m, W n, W o, W p) {            \
    static EntryPoint entry{#name, major};                                                         \
    return reinterpret_cast<Forwarded*>(enter(entry))(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, \
                                                      p);                                          \
  }
