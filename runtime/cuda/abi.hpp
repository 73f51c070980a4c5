#pragma once

// The types of the CUDA runtime's interface, laid out as its headers have them. With these, no
// toolkit is needed to build.

#include <array>

#include "common/data/element.hpp"
#include "common/device.hpp"

namespace lanewise::cudart {

using Address = u64;  // a pointer that may be the device's
using Handle = u64;   // a stream, an event, a graph, a node or a pool

constexpr Handle kLegacyStream = 1;
constexpr Handle kPerThreadStream = 2;

struct Size3 {
  u32 x, y, z;

  [[nodiscard]] Dim3 wide() const { return {x, y, z}; }
};

enum class Direction : u32 { host_to_host, to_device, to_host, device_to_device, inferred };

enum class CaptureMode : u32 { global, of_thread, relaxed };

struct Extent {
  u64 width, height, depth;  // The width is in bytes.
};
struct Position {
  u64 x, y, z;
};
struct PitchedPointer {
  Address address;
  u64 pitch, width, height;
};

struct Copy3D {
  Handle from_array;
  Position from_position;
  PitchedPointer from;
  Handle to_array;
  Position to_position;
  PitchedPointer to;
  Extent extent;
  Direction direction;
};

struct ChannelFormat {
  std::array<u32, 4> bits;
  u32 kind;
};

// Its union, as the widest of its members.
struct ResourceDescription {
  enum class Type : u32 { array, mipmapped, linear, pitched } type;
  u64 memory;  // an array's handle, or an address
  ChannelFormat channels;
  std::array<u64, 3> sizes;  // of linear memory its bytes; else its width, height and pitch
};

struct TextureDescription {
  std::array<u32, 3> address;
  u32 filter, reads_floats, is_srgb;
  std::array<u32, 4> border;
  u32 is_normalized, most_anisotropy, level_filter;
  float lod_bias, least_lod, most_lod;
  u32 is_exactly_trilinear, is_seamless;
};

struct FillNode {
  Address address;
  u64 pitch;
  u32 value, element_bytes;
  u64 width, height;  // in elements
};

struct KernelNode {
  const void* function;
  Size3 grid, block;
  u32 shared_bytes;
  void** arguments;
  void** extra;
};

struct HostNode {
  void (*function)(void*);
  void* data;
};

using AttributeValue = std::array<u32, 16>;
struct LaunchAttribute {
  u32 id, padding;
  AttributeValue value;
};

struct LaunchConfiguration {
  Size3 grid, block;
  u64 shared_bytes;
  Handle stream;
  const LaunchAttribute* attributes;
  u32 attribute_count;
};

struct FunctionAttributes {
  u64 shared_bytes, constant_bytes, local_bytes;
  u32 most_threads, registers, ptx_version, binary_version, caches_in_l1, most_dynamic_shared;
  int carveout;
  std::array<int, 6> of_clusters;
};

struct PointerAttributes {
  enum class Type : u32 { unregistered, host, device, managed } type;
  int device;
  Address on_device, on_host;
};

// What nvcc hands to __cudaRegisterFatBinary.
struct FatbinWrapper {
  u32 magic, version;
  const char* fatbin;
  const char* const* linked;  // In version 2, those that it was linked from, and then a null.
};

}  // namespace lanewise::cudart
