// libcudart.so.12 or libcudart.so.13.

#include "runtime/cudart/forward.hpp"

namespace lanewise::cudart {

#define ENTRY(name) LANEWISE_FORWARD(name, LANEWISE_CUDART_MAJOR)
#include "runtime/cudart/entry_points.inc"

// The one that returns a structure, and needs no device.
struct ChannelFormat {
  int x, y, z, w, kind;
};
extern "C" __attribute__((visibility("default"))) ChannelFormat cudaCreateChannelDesc(int x, int y,
                                                                                      int z, int w,
                                                                                      int kind) {
  return {x, y, z, w, kind};
}

}  // namespace lanewise::cudart
