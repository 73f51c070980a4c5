// The part of running a launch that differs between the languages: compiling, and its arguments.
#pragma once

#include <deque>

#include "common/backend/backend.hpp"
#include "simulator/machine/grid.hpp"

namespace lanewise::sim {

// A launch that is ready to run.
struct Stage {
  Grid grid;
  KernelStats stats;
  std::deque<Storage> own_memory;
  std::vector<std::pair<Storage*, const Storage*>>
      copies;  // to the start of the first, before it runs

  // For a launch's parameters, or a null binding.
  Window hold(std::span<const std::byte> contents) {
    Storage& storage = own_memory.emplace_back(contents.size());
    storage.write(0, contents);
    return {&storage, 0, contents.size()};
  }

  [[nodiscard]] u64 address_of(const Pointer& pointer) const {
    return pointer.buffer.empty()
               ? 0
               : address_of_buffer(index_of(grid.buffers, pointer.buffer)) + pointer.offset;
  }
};

// Serves one workload, and lowers each of its programs once.
class Launcher {
 public:
  virtual ~Launcher() = default;

  // The grid has its sizes and buffers already. Gives it its program, its lanes and its arguments.
  virtual void prepare(const Launch& launch, Stage& stage) = 0;
  // Before each run of the whole plan.
  virtual void reset() {}
};

std::unique_ptr<Launcher> make_shader_launcher(const SimulatorOptions& options);
std::unique_ptr<Launcher> make_kernel_launcher(const SimulatorOptions& options);

}  // namespace lanewise::sim
