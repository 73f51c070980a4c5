#pragma once

#include "common/backend/backend.hpp"
#include "common/backend/vacated.hpp"
#include "cuda/backend/context.hpp"

namespace lanewise::cuda {

// A buffer with a guard band on each side.
class DeviceMemory final : public Memory {
 public:
  DeviceMemory(Context& context, std::size_t bytes);

  [[nodiscard]] Layout layout() const override { return layout_; }
  void fill(std::byte value) override;
  void write(std::size_t offset, std::span<const std::byte> bytes) override;
  void read(std::size_t offset, std::size_t size, const ChunkSink& sink) override;

  [[nodiscard]] std::byte* data() const { return allocation_.get() + layout_.begin; }

  void relocate();
  void checkpoint();
  void queue_restore();

 private:
  void queue_copy(std::byte* target, const std::byte* source, std::size_t bytes);

  Context& context_;
  Layout layout_;
  DevicePointer allocation_;
  DevicePointer checkpoint_;
  Vacated<DevicePointer> vacated_;
};

}  // namespace lanewise::cuda
