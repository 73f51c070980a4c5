#include "runtime/cuda/copies.hpp"

#include <cstring>

#include "runtime/cuda/this_call.hpp"

namespace lanewise::cudart {
namespace {

bool is_empty(const Extent& extent) {
  return extent.width == 0 || extent.height == 0 || extent.depth == 0;
}

bool is_on_device(MemoryKind kind) {
  return kind == MemoryKind::device || kind == MemoryKind::managed;
}

// From its first byte to its last.
sim::Range span_of(const Rows& rows, const Extent& extent) {
  u64 layers = 0;
  u64 lines = 0;
  u64 size = 0;
  if (__builtin_mul_overflow(extent.depth - 1, rows.slice, &layers) ||
      __builtin_mul_overflow(extent.height - 1, rows.pitch, &lines) ||
      __builtin_add_overflow(layers, lines, &size) ||
      __builtin_add_overflow(size, extent.width, &size))
    throw Refused(Status::invalid_value, "it is larger than any memory");
  return {rows.address, size};
}

// `visit` gets the addresses of a row in both.
template <class Visit>
void for_each_row(const Rows& a, const Rows& b, const Extent& extent, const Visit& visit) {
  for (u64 z = 0; z < extent.depth; ++z)
    for (u64 y = 0; y < extent.height; ++y)
      visit(a.address + z * a.slice + y * a.pitch, b.address + z * b.slice + y * b.pitch);
}

sim::Touched touching(const Rows& rows, const Extent& extent, bool writes) {
  sim::Touched touched{.writes = writes};
  for_each_row(rows, rows, extent,
               [&](Address row, Address) { touched.bytes.add(row, row + extent.width); });
  return touched;
}

MemoryKind checked_kind(const Device& device, const Rows& rows, const Extent& extent,
                        std::string_view what, bool must_be_cudas) {
  if ((extent.height > 1 || extent.depth > 1 || rows.pitch != 0) && extent.width > rows.pitch)
    throw Refused(Status::invalid_pitch, "a row of {} bytes is longer than the pitch of {}, {}",
                  extent.width, what, rows.pitch);
  if (rows.address == 0) throw Refused(Status::invalid_value, "{} is a null pointer", what);
  const MemoryKind kind = device.allocations.kind_at(rows.address);
  if (kind != MemoryKind::pageable || must_be_cudas)
    device.allocations.require_held(span_of(rows, extent), what);
  return kind;
}

struct CheckedCopy {
  Copy copy;
  MemoryKind to = MemoryKind::pageable;
  MemoryKind from = MemoryKind::pageable;
  std::string_view call = this_call().name;
  std::shared_ptr<const Bytes> staged;  // what `copy.from` points into, if it is set
  bool is_awaited = false;              // Nothing later can race with it.
};

CheckedCopy check(const Device& device, const Copy& copy) {
  using enum Direction;
  if (copy.direction > inferred) throw Refused(Status::invalid_direction);
  const bool is_within = copy.direction == device_to_device;
  return {copy,
          checked_kind(device, copy.to, copy.extent, "the destination",
                       is_within || copy.direction == to_device),
          checked_kind(device, copy.from, copy.extent, "the source",
                       is_within || copy.direction == to_host)};
}

void move_row(Device& device, const CheckedCopy& checked, Address to, sim::Range from) {
  sim::AddressSpace& memory = device.memory();
  const bool is_to_pageable = checked.to == MemoryKind::pageable;
  if (checked.from == MemoryKind::pageable) {
    if (is_to_pageable)
      std::memmove(on_host(to), on_host(from.address), from.size);
    else
      memory.write(to, {on_host(from.address), from.size});
    return;
  }
  if (checked.to != MemoryKind::device)
    device.allocations.check_leaving(from, fmt::format("in a {}", checked.call));
  if (is_to_pageable) return memory.read(from.address, {on_host(to), from.size});
  memory.copy(to, from);
  if (checked.to != MemoryKind::device) memory.define({to, from.size});
}

void run_copy(Device& device, const CheckedCopy& checked, const Slot& slot) {
  const Copy& copy = checked.copy;
  const bool is_accounted = !checked.is_awaited || device.order.has_work_outside(slot.after);
  sim::Footprint footprint;
  const auto touch = [&](MemoryKind kind, const Rows& rows, bool writes) {
    if (kind == MemoryKind::pageable) return;
    device.allocations.require_held(span_of(rows, copy.extent),
                                    writes ? "the destination" : "the source");
    if (is_accounted) footprint.push_back(touching(rows, copy.extent, writes));
  };
  touch(checked.from, copy.from, false);
  touch(checked.to, copy.to, true);
  for_each_row(copy.to, copy.from, copy.extent, [&](Address to, Address from) {
    move_row(device, checked, to, {from, copy.extent.width});
  });
  device.account(slot, {std::string(checked.call)}, std::move(footprint));
}

Node node_of_checked(Device& device, CheckedCopy checked) {
  return {NodeType::copy, device.operation([&device, what = std::move(checked)](const Slot& slot) {
            run_copy(device, what, slot);
          })};
}

void run_fill(Device& device, const Fill& fill) {
  device.allocations.require_held(span_of(fill.to, fill.extent), "the destination");
  Bytes pattern(fill.element_bytes == 1 ? 0 : fill.extent.width);
  for (u64 at = 0; at < pattern.size(); at += fill.element_bytes)
    std::memcpy(&pattern[at], &fill.value, fill.element_bytes);
  for_each_row(fill.to, fill.to, fill.extent, [&](Address row, Address) {
    if (pattern.empty())
      device.memory().fill({row, fill.extent.width}, static_cast<std::byte>(fill.value));
    else
      device.memory().write(row, pattern);
  });
}

}  // namespace

Copy Copy::of_bytes(Address to, Address from, u64 size, Direction direction) {
  return {{to}, {from}, {size, 1, 1}, direction};
}

Rows rows_in(const CudaArray& array, const Position& at, const Extent& extent) {
  const ImageView::Level& level = array.first_level();
  const auto fits = [](u64 start, u64 length, u64 all) {
    return start <= all && length <= all - start;
  };
  if (!fits(at.x, extent.width, level.row_pitch) || !fits(at.y, extent.height, level.size[1]) ||
      !fits(at.z, extent.depth, array.slices())) {
    throw Refused(Status::invalid_value,
                  "{} rows of {} bytes, from byte {} of row {}, do not fit an array of {}",
                  extent.height * extent.depth, extent.width, at.x, at.y, array.view.extent_at(0));
  }
  return {array.address + at.z * level.slice_pitch() + at.y * level.row_pitch + at.x,
          level.row_pitch, level.slice_pitch()};
}

// With an array at either end, the width counts its elements, and so does an x within it.
Copy Copy::of_box(Device& device, const Copy3D& box) {
  Handles<CudaArray>& arrays = device.textures.arrays;
  const Handle either = box.from_array != 0 ? box.from_array : box.to_array;
  const u64 unit = either == 0 ? 1 : arrays[either].view.format->bytes;
  const Extent extent{box.extent.width * unit, box.extent.height, box.extent.depth};
  const auto rows = [&](Handle array, const PitchedPointer& pointer, const Position& at) {
    if (array != 0) return rows_in(arrays[array], {at.x * unit, at.y, at.z}, extent);
    const u64 slice = pointer.pitch * pointer.height;
    return Rows{pointer.address + at.z * slice + at.y * pointer.pitch + at.x, pointer.pitch, slice};
  };
  return {rows(box.to_array, box.to, box.to_position),
          rows(box.from_array, box.from, box.from_position), extent, box.direction};
}

Node node_for(Device& device, const Copy& copy) {
  return is_empty(copy.extent) ? Node{NodeType::copy}
                               : node_of_checked(device, check(device, copy));
}

Node node_for(Device& device, const Fill& fill) {
  if (is_empty(fill.extent)) return {NodeType::fill};
  require(fill.element_bytes == 1 || fill.element_bytes == 2 || fill.element_bytes == 4);
  checked_kind(device, fill.to, fill.extent, "the destination", true);
  return {NodeType::fill,
          device.operation([&device, fill, call = this_call().name](const Slot& slot) {
            run_fill(device, fill);
            device.account(slot, {std::string(call)}, {touching(fill.to, fill.extent, true)});
          })};
}

void submit(Device& device, const Copy& copy, Handle stream, Call call) {
  if (is_empty(copy.extent)) return;
  CheckedCopy checked = check(device, copy);
  const bool is_captured = call == Call::asynchronous && device.streams.capture_of(stream);
  if (is_captured)
    return device.streams.submit(stream, node_of_checked(device, std::move(checked)));

  const bool is_within_host = !is_on_device(checked.to) && !is_on_device(checked.from);
  const bool is_within_device = checked.to == MemoryKind::device && checked.from == checked.to;
  const bool is_awaited = call == Call::synchronous
                              ? !is_within_device
                              : checked.to == MemoryKind::pageable || is_within_host;
  const bool is_ready = device.queue.has_run(device.streams.end_of(stream));
  checked.is_awaited = is_awaited && is_ready;
  if (checked.from == MemoryKind::pageable && !is_awaited && !is_ready) {
    // The program may use that memory again as soon as the call returns.
    const std::byte* first = on_host(copy.from.address);
    checked.staged = std::make_shared<Bytes>(first, first + span_of(copy.from, copy.extent).size);
    checked.copy.from.address = std::bit_cast<Address>(checked.staged->data());
  }
  device.streams.submit(stream, node_of_checked(device, std::move(checked)));
  if (is_awaited) device.wait(device.streams.end_of(stream));
}

void submit(Device& device, const Fill& fill, Handle stream, Call call) {
  device.streams.submit(stream, node_for(device, fill));
  if (call == Call::synchronous && !is_empty(fill.extent) &&
      device.allocations.kind_at(fill.to.address) != MemoryKind::device)
    device.wait(device.streams.end_of(stream));
}

}  // namespace lanewise::cudart
