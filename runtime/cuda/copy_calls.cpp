// Copies and fills. A synchronous call is the asynchronous one with no stream.

#include "runtime/cuda/calls.hpp"
#include "runtime/cuda/copies.hpp"

namespace lanewise::cudart {
namespace {

Copy of_bytes(Device& /*device*/, Address to, Address from, u64 size, Direction direction) {
  return Copy::of_bytes(to, from, size, direction);
}

Copy of_rows(Device& /*device*/, Address to, u64 to_pitch, Address from, u64 from_pitch, u64 width,
             u64 height, Direction direction) {
  return {{to, to_pitch}, {from, from_pitch}, {width, height, 1}, direction};
}

Copy of_box(Device& device, const Copy3D* box) { return Copy::of_box(device, at(box)); }

Copy rows_to_array(Device& device, Handle to, u64 x, u64 y, Address from, u64 pitch, u64 width,
                   u64 height, Direction direction) {
  const Extent extent{width, height, 1};
  return {rows_in(device.textures.arrays[to], {x, y, 0}, extent), {from, pitch}, extent, direction};
}

Copy rows_from_array(Device& device, Address to, u64 pitch, Handle from, u64 x, u64 y, u64 width,
                     u64 height, Direction direction) {
  const Extent extent{width, height, 1};
  return {{to, pitch}, rows_in(device.textures.arrays[from], {x, y, 0}, extent), extent, direction};
}

Copy rows_of_arrays(Device& device, Handle to, u64 to_x, u64 to_y, Handle from, u64 x, u64 y,
                    u64 width, u64 height, Direction direction) {
  const Extent extent{width, height, 1};
  return {rows_in(device.textures.arrays[to], {to_x, to_y, 0}, extent),
          rows_in(device.textures.arrays[from], {x, y, 0}, extent), extent, direction};
}

// The older calls copy a run of bytes, which goes on from row to row.
Address byte_in(Device& device, Handle array, u64 x, u64 y) {
  return rows_in(device.textures.arrays[array], {x, y, 0}, {}).address;
}

Copy bytes_to_array(Device& device, Handle to, u64 x, u64 y, Address from, u64 size,
                    Direction direction) {
  return Copy::of_bytes(byte_in(device, to, x, y), from, size, direction);
}

Copy bytes_from_array(Device& device, Address to, Handle from, u64 x, u64 y, u64 size,
                      Direction direction) {
  return Copy::of_bytes(to, byte_in(device, from, x, y), size, direction);
}

Copy bytes_of_arrays(Device& device, Handle to, u64 to_x, u64 to_y, Handle from, u64 x, u64 y,
                     u64 size, Direction direction) {
  return Copy::of_bytes(byte_in(device, to, to_x, to_y), byte_in(device, from, x, y), size,
                        direction);
}

Copy of_peers(Device& /*device*/, Address to, int to_device, Address from, int from_device,
              u64 size) {
  require_device(to_device | from_device);
  return Copy::of_bytes(to, from, size, Direction::device_to_device);
}

Address within_symbol(Device& device, const void* symbol, u64 offset, u64 size) {
  const sim::Range variable = device.modules.variable(symbol, device.loader());
  if (offset > variable.size || size > variable.size - offset)
    throw Refused(Status::invalid_value, "{} bytes at byte {} do not fit {} ({} bytes)", size,
                  offset, device.memory().near(variable.address)->name, variable.size);
  return variable.address + offset;
}

Copy to_symbol(Device& device, const void* symbol, Address from, u64 size, u64 offset,
               Direction direction) {
  require(direction != Direction::to_host && direction != Direction::host_to_host,
          Status::invalid_direction);
  return Copy::of_bytes(within_symbol(device, symbol, offset, size), from, size, direction);
}

Copy from_symbol(Device& device, Address to, const void* symbol, u64 size, u64 offset,
                 Direction direction) {
  require(direction != Direction::to_device && direction != Direction::host_to_host,
          Status::invalid_direction);
  return Copy::of_bytes(to, within_symbol(device, symbol, offset, size), size, direction);
}

Fill fill_bytes(Device& /*device*/, Address to, u32 value, u64 size) {
  return {{to}, {size, 1, 1}, value};
}

Fill fill_rows(Device& /*device*/, Address to, u64 pitch, u32 value, u64 width, u64 height) {
  return {{to, pitch}, {width, height, 1}, value};
}

Fill fill_box(Device& /*device*/, PitchedPointer to, u32 value, Extent extent) {
  return {{to.address, to.pitch, to.pitch * to.height}, extent, value};
}

template <auto kDescribe>
struct BothForms;

template <class Work, class... Args, Work (*kDescribe)(Device&, Args...)>
struct BothForms<kDescribe> {
  static void now(Device& device, Args... args) {
    submit(device, kDescribe(device, args...), 0, Call::synchronous);
  }
  static void in_stream(Device& device, Args... args, Handle stream) {
    submit(device, kDescribe(device, args...), stream, Call::asynchronous);
  }
};

template <auto kDescribe>
void add_both(Entries& entries, std::string_view name, std::string_view asynchronous) {
  entries.push_back(entry<BothForms<kDescribe>::now, Role::work>(name));
  entries.push_back(entry<BothForms<kDescribe>::in_stream, Role::work>(asynchronous));
}

void get_symbol_address(Device& device, Address* address, const void* symbol) {
  at(address) = device.modules.variable(symbol, device.loader()).address;
}

void get_symbol_size(Device& device, u64* size, const void* symbol) {
  at(size) = device.modules.variable(symbol, device.loader()).size;
}

}  // namespace

Entries copy_calls() {
  Entries entries{entry<get_symbol_address>("cudaGetSymbolAddress"),
                  entry<get_symbol_size>("cudaGetSymbolSize"),
                  entry<BothForms<rows_of_arrays>::now, Role::work>("cudaMemcpy2DArrayToArray"),
                  entry<BothForms<bytes_of_arrays>::now, Role::work>("cudaMemcpyArrayToArray")};
  add_both<rows_to_array>(entries, "cudaMemcpy2DToArray", "cudaMemcpy2DToArrayAsync");
  add_both<rows_from_array>(entries, "cudaMemcpy2DFromArray", "cudaMemcpy2DFromArrayAsync");
  add_both<bytes_to_array>(entries, "cudaMemcpyToArray", "cudaMemcpyToArrayAsync");
  add_both<bytes_from_array>(entries, "cudaMemcpyFromArray", "cudaMemcpyFromArrayAsync");
  add_both<of_bytes>(entries, "cudaMemcpy", "cudaMemcpyAsync");
  add_both<of_rows>(entries, "cudaMemcpy2D", "cudaMemcpy2DAsync");
  add_both<of_box>(entries, "cudaMemcpy3D", "cudaMemcpy3DAsync");
  add_both<of_peers>(entries, "cudaMemcpyPeer", "cudaMemcpyPeerAsync");
  add_both<to_symbol>(entries, "cudaMemcpyToSymbol", "cudaMemcpyToSymbolAsync");
  add_both<from_symbol>(entries, "cudaMemcpyFromSymbol", "cudaMemcpyFromSymbolAsync");
  add_both<fill_bytes>(entries, "cudaMemset", "cudaMemsetAsync");
  add_both<fill_rows>(entries, "cudaMemset2D", "cudaMemset2DAsync");
  add_both<fill_box>(entries, "cudaMemset3D", "cudaMemset3DAsync");
  return entries;
}

}  // namespace lanewise::cudart
