#pragma once

#include "cuda/frontend/compiler.hpp"
#include "runtime/cuda/allocations.hpp"
#include "runtime/fatbin/fatbin.hpp"

namespace lanewise::cudart {

// The device code of one source file. A program registers all that it has as it starts, and it is
// read only when it is first needed.
struct Module {
  struct Managed {
    std::string symbol;
    u64 size = 0;
    void** pointer = nullptr;  // through which the host reaches it
    sim::AllocationRequest place;
  };

  FatbinWrapper wrapper{};
  std::string binary;  // the program or library that it is in
  std::vector<Managed> managed;

  // With -rdc there is one for each file that was linked.
  struct Unit {
    std::string ptx;
    u32 architecture = 0;
    std::unique_ptr<sim::KernelModule> loaded;
  };
  std::optional<std::deque<Unit>> units;
  std::map<std::string, runtime::Assembled> assembled;
};

struct Function {
  std::shared_ptr<Module> module;
  std::string symbol;

  // Once it is loaded.
  const Module::Unit* unit = nullptr;
  std::shared_ptr<const sim::Kernel> kernel;
  cuda::CompiledKernel facts;

  std::optional<u64> shared_bytes_granted;
  int carveout = -1;

  [[nodiscard]] u64 most_dynamic_shared() const;
};

// By the addresses that stand for them on the host.
class Modules {
 public:
  Module* add(const FatbinWrapper& wrapper);
  void remove(const Module* module);
  void add_function(const Module* module, const void* on_host, std::string symbol);
  void add_variable(const Module* module, const void* on_host, std::string symbol);
  [[nodiscard]] bool has_function(const void* on_host) const {
    return functions_.contains(on_host);
  }

  struct Loader {
    sim::Session& session;
    Allocations& allocations;
  };
  // Each loads what it needs, and throws Unsupported for code with no PTX.
  std::shared_ptr<Function> function(const void* on_host, Loader loader);
  sim::Range variable(const void* on_host, Loader loader);
  static void place_managed(Module& module, Loader loader);

  // Variables get their first values again.
  void unload_all();

 private:
  struct Variable {
    std::shared_ptr<Module> module;
    std::string symbol;
  };

  std::map<const Module*, std::shared_ptr<Module>> modules_;
  std::map<const void*, std::shared_ptr<Function>> functions_;
  std::map<const void*, Variable> variables_;
};

}  // namespace lanewise::cudart
