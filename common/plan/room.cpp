#include "common/plan/room.hpp"

#include "common/error.hpp"
#include "common/io/host_memory.hpp"
#include "common/text.hpp"

namespace lanewise {

void require_room(std::span<const Buffer> buffers, const Device& device) {
  u64 on_device = 0;
  u64 on_host = 0;  // first contents and outputs, as far as they are not held already
  for (const Buffer& buffer : buffers) {
    require_within_limits(buffer, device);
    on_device += buffer.bytes();
    if (buffer.role != Role::scratch && !buffer.contents && !buffer.expected)
      on_host += buffer.bytes();
  }
  if (on_device > device.memory_bytes) {
    throw Unsupported(
        "the buffers take {} together, over the device's memory of {}; use a smaller size",
        format_bytes(on_device), format_bytes(device.memory_bytes));
  }
  // The simulator takes memory only where it is touched.
  if (!device.is_simulated()) require_host_memory(on_host + (device.is_cpu() ? on_device : 0));
}

}  // namespace lanewise
