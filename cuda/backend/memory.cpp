#include "cuda/backend/memory.hpp"

#include <algorithm>

namespace lanewise::cuda {

DeviceMemory::DeviceMemory(Context& context, std::size_t bytes)
    : context_(context),
      layout_{kGuardBytes, kGuardBytes + bytes, 2 * kGuardBytes + bytes},
      allocation_(allocate_device(layout_.allocated)) {}

void DeviceMemory::fill(std::byte value) {
  LANEWISE_CUDA(cudaMemsetAsync(allocation_.get(), std::to_integer<int>(value), layout_.allocated,
                                context_.stream()));
  context_.finish();
}

void DeviceMemory::write(std::size_t offset, std::span<const std::byte> bytes) {
  if (bytes.empty()) return;
  queue_copy(allocation_.get() + offset, bytes.data(), bytes.size());
  context_.finish();
}

void DeviceMemory::read(std::size_t offset, std::size_t size, const ChunkSink& sink) {
  for (std::size_t done = 0; done < size; done += Context::kStagingBytes) {
    const std::size_t length = std::min(Context::kStagingBytes, size - done);
    queue_copy(context_.staging(), allocation_.get() + offset + done, length);
    context_.finish();
    sink({context_.staging(), length});
  }
}

void DeviceMemory::relocate() {
  vacated_.move(allocation_, layout_.allocated, [&] {
    DevicePointer fresh = allocate_device(layout_.allocated);
    queue_copy(fresh.get(), allocation_.get(), layout_.allocated);
    context_.finish();
    return fresh;
  });
}

void DeviceMemory::checkpoint() {
  const std::size_t bytes = layout_.end - layout_.begin;
  if (bytes == 0) return;
  checkpoint_ = allocate_device(bytes);
  queue_copy(checkpoint_.get(), data(), bytes);
  context_.finish();
}

void DeviceMemory::queue_restore() {
  if (checkpoint_) queue_copy(data(), checkpoint_.get(), layout_.end - layout_.begin);
}

void DeviceMemory::queue_copy(std::byte* target, const std::byte* source, std::size_t bytes) {
  LANEWISE_CUDA(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, context_.stream()));
}

}  // namespace lanewise::cuda
