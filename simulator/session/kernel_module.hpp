#pragma once

#include "simulator/ptx/sources.hpp"
#include "simulator/ptx/variables.hpp"
#include "simulator/session/kernel.hpp"

namespace lanewise::sim {

// By symbol, where a variable is to lie if the host uses it too, as it does a __managed__ one.
using PlacedVariables = std::map<std::string, AllocationRequest>;

// PTX in a session. Its __device__ and __constant__ variables are allocations, which last from
// launch to launch.
class KernelModule {
 public:
  KernelModule(std::string_view ptx, KernelSources sources, PlacedVariables placed,
               const SimulatorOptions& options, AddressSpace& memory);
  KernelModule(const KernelModule&) = delete;
  KernelModule& operator=(const KernelModule&) = delete;
  ~KernelModule();

  // Lowers it when it is first asked for.
  std::shared_ptr<const Kernel> kernel(const std::string& symbol);
  // Likewise allocates it. Nothing, if the module defines none.
  std::optional<Range> variable(const std::string& symbol);
  [[nodiscard]] const cuda::ptx::Module& syntax() const { return syntax_; }

  [[nodiscard]] std::vector<Address> writable_variables() const;
  // Gives each its first contents again.
  void reset_variables();

 private:
  struct Variable {
    Range range;
    Bytes first_contents;
  };

  Address address_of(std::string_view symbol);

  KernelSources sources_;
  cuda::ptx::Module syntax_;
  std::vector<DeviceVariable> declared_;
  PlacedVariables placed_;
  const SimulatorOptions& options_;
  AddressSpace& memory_;
  std::map<std::string, std::shared_ptr<const Kernel>> kernels_;
  std::map<std::string, Variable> variables_;
};

}  // namespace lanewise::sim
