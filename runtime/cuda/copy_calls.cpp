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

Copy of_box(Device& /*device*/, const Copy3D* box) { return Copy::of_box(at(box)); }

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
                  entry<get_symbol_size>("cudaGetSymbolSize")};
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
