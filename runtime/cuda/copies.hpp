#pragma once

// Copies and fills, as nodes for a stream or a graph. Each function refuses what CUDA would.

#include "runtime/cuda/device.hpp"

namespace lanewise::cudart {

// Where the rows of a box lie.
struct Rows {
  Address address = 0;
  u64 pitch = 0;
  u64 slice = 0;  // from one layer to the next
};

// A box of an array, whose x and width count bytes. Refuses one that does not fit.
Rows rows_in(const CudaArray& array, const Position& at, const Extent& extent);

struct Copy {
  Rows to;
  Rows from;
  Extent extent{};
  Direction direction = Direction::inferred;

  static Copy of_bytes(Address to, Address from, u64 size, Direction direction);
  static Copy of_box(Device& device, const Copy3D& box);
};

struct Fill {
  Rows to;
  Extent extent{};
  u32 value = 0;
  u32 element_bytes = 1;
};

Node node_for(Device& device, const Copy& copy);
Node node_for(Device& device, const Fill& fill);

enum class Call { synchronous, asynchronous };

// Whether the host waits follows from the call and from the kinds of memory.
void submit(Device& device, const Copy& copy, Handle stream, Call call);
void submit(Device& device, const Fill& fill, Handle stream, Call call);

}  // namespace lanewise::cudart
