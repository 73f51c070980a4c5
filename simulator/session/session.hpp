#pragma once

// The simulator as a library: memory that outlives a launch, code, launches, and what they found.
// One thread may use a session at a time.

#include "simulator/detectors/undefined.hpp"
#include "simulator/memory/address_space.hpp"
#include "simulator/memory/heap.hpp"
#include "simulator/session/kernel_module.hpp"
#include "simulator/session/launch.hpp"
#include "vulkan/frontend/reflection.hpp"

namespace lanewise::sim {

class Session {
 public:
  explicit Session(const SimulatorOptions& options) : options_(options) {}

  [[nodiscard]] const SimulatorOptions& options() const { return options_; }

  // Allocates, frees, writes, reads and copies. A kernel's pointers are its addresses.
  [[nodiscard]] AddressSpace& memory() { return memory_; }
  [[nodiscard]] const AddressSpace& memory() const { return memory_; }
  [[nodiscard]] Heap& heap() { return heap_; }

  // The module must not outlive the session.
  std::unique_ptr<KernelModule> load(std::string_view ptx, KernelSources sources,
                                     PlacedVariables placed = {});

  // A shader, at one subgroup width.
  [[nodiscard]] std::shared_ptr<const Kernel> load(const vulkan::Shader& shader,
                                                   const vulkan::Interface& interface,
                                                   const Code& sources, u32 width) const;

  // Runs to its end, on every core where that changes nothing. It has seen all earlier launches.
  LaunchResult launch(const LaunchRequest& request);

  // For bytes that leave the device: finds the values among them that a launch computed from unset
  // or undefined ones. Bytes that nothing wrote, or that a launch only copied, are no finding.
  std::vector<Finding> check_defined(Range range, const DescribeUse& use);
  // For an output, where a copy of unset bytes counts too.
  std::vector<Finding> check_output(Range range, const UseOfMemory& use);

  // All so far. A fault is kept once for its lines, and counted.
  [[nodiscard]] const Findings& findings() const { return findings_; }
  void forget_findings() { findings_ = {}; }

 private:
  SimulatorOptions options_;
  AddressSpace memory_;
  Heap heap_{memory_};
  Findings findings_;
};

}  // namespace lanewise::sim
