#include "runtime/cuda/modules.hpp"

#include <dlfcn.h>

#include "cuda/frontend/launch_limits.hpp"
#include "runtime/cuda/card.hpp"
#include "runtime/cuda/status.hpp"

namespace lanewise::cudart {
namespace {

using runtime::DeviceImage;

void read_fatbins(Module& module) {
  const auto best = [](const char* fatbin, DeviceImage::Kind kind) -> std::optional<DeviceImage> {
    const auto images = runtime::images_in(runtime::fatbin_at(fatbin));
    const DeviceImage* image = runtime::best_image(images, kind, kCardArchitecture);
    return image == nullptr ? std::nullopt : std::optional(*image);
  };
  std::vector<const char*> fatbins{module.wrapper.fatbin};
  if (module.wrapper.version == 2 && module.wrapper.linked != nullptr)
    for (const char* const* next = module.wrapper.linked; *next != nullptr; ++next)
      fatbins.push_back(*next);
  try {
    std::deque<Module::Unit> units;
    for (const char* fatbin : fatbins)
      if (const auto ptx = best(fatbin, DeviceImage::Kind::ptx))
        units.push_back({runtime::unpack(*ptx), ptx->architecture});
    if (const auto cubin = best(fatbins[0], DeviceImage::Kind::cubin); cubin && !units.empty())
      module.assembled = runtime::functions_in(runtime::unpack(*cubin));
    module.units = std::move(units);
  } catch (const InputError& error) {
    throw Unsupported("{} cannot be simulated: {}", module.binary, error.what());
  }
}

sim::KernelModule& load(Module& module, Module::Unit& unit, Modules::Loader loader) {
  if (unit.loaded) return *unit.loaded;
  std::map<std::string, sim::AllocationRequest> placed;
  for (Module::Managed& variable : module.managed) {
    if (variable.place.address == 0)
      variable.place = loader.allocations.place_variable(variable.size);
    *variable.pointer = on_host(variable.place.address);
    placed[variable.symbol] = variable.place;
  }
  unit.loaded =
      loader.session.load(unit.ptx, {sim::KernelSources::Kind::program, {module.binary}}, placed);
  return *unit.loaded;
}

// The first unit that `defines` the symbol.
template <class Defines>
Module::Unit& unit_with(Module& module, const std::string& symbol, Modules::Loader loader,
                        const Defines& defines) {
  if (!module.units) read_fatbins(module);
  for (Module::Unit& unit : *module.units) {
    if (unit.ptx.find(symbol) != std::string::npos && defines(load(module, unit, loader).syntax()))
      return unit;
  }
  throw Unsupported(
      "{} holds machine code and no PTX, so it cannot be simulated. Build it with -arch=sm_90, or "
      "add -gencode arch=compute_90,code=compute_90",
      module.binary);
}

sim::Range variable_in(Module& module, const std::string& symbol, Modules::Loader loader) {
  const auto defines = [&](const cuda::ptx::Module& syntax) {
    const cuda::ptx::Variable* variable = syntax.variable(symbol);
    return variable != nullptr && !variable->is_extern;
  };
  const auto range = unit_with(module, symbol, loader, defines).loaded->variable(symbol);
  if (!range) throw Refused(Status::invalid_symbol);
  return *range;
}

}  // namespace

u64 Function::most_dynamic_shared() const {
  const u64 used = std::min(facts.stats.shared_bytes.value_or(0), cuda::kSharedBytesUnasked);
  return shared_bytes_granted.value_or(cuda::kSharedBytesUnasked - used);
}

Module* Modules::add(const FatbinWrapper& wrapper) {
  Dl_info holder{};
  const bool is_named = dladdr(&wrapper, &holder) != 0 && holder.dli_fname != nullptr;
  const auto module = std::make_shared<Module>();
  module->wrapper = wrapper;
  module->binary = is_named ? std::filesystem::path(holder.dli_fname).filename() : "the program";
  modules_[module.get()] = module;
  return module.get();
}

void Modules::remove(const Module* module) {
  std::erase_if(functions_, [&](const auto& each) { return each.second->module.get() == module; });
  std::erase_if(variables_, [&](const auto& each) { return each.second.module.get() == module; });
  modules_.erase(module);
}

// A template that several files instantiate is registered by each, and the first is kept.
void Modules::add_function(const Module* module, const void* on_host, std::string symbol) {
  functions_.emplace(on_host,
                     std::make_shared<Function>(Function{modules_.at(module), std::move(symbol)}));
}

void Modules::add_variable(const Module* module, const void* on_host, std::string symbol) {
  variables_.emplace(on_host, Variable{modules_.at(module), std::move(symbol)});
}

std::shared_ptr<Function> Modules::function(const void* on_host, Loader loader) {
  const auto found = functions_.find(on_host);
  if (found == functions_.end())
    throw Refused(on_host == nullptr ? Status::invalid_function : Status::invalid_handle,
                  "the function is not a kernel");
  Function& function = *found->second;
  if (function.kernel) return found->second;

  const std::string& symbol = function.symbol;
  Module::Unit& unit = unit_with(*function.module, symbol, loader, [&](const auto& syntax) {
    return syntax.routine(symbol) != nullptr;
  });
  function.unit = &unit;
  const cuda::ptx::Routine& routine = *unit.loaded->syntax().routine(symbol);
  function.facts.entry = cuda::signature_of(routine);
  if (routine.body.text.find("__cudaCDP2LaunchDevice") != std::string_view::npos)
    throw Unsupported(
        "`{}` uses dynamic parallelism, which is not simulated. Launch its kernels from the host",
        function.facts.entry.name);
  function.kernel = unit.loaded->kernel(symbol);
  function.facts.stats.shared_bytes = function.kernel->static_shared_bytes();
  if (const auto made = function.module->assembled.find(symbol);
      made != function.module->assembled.end()) {
    function.facts.stats.registers = made->second.registers;
    function.facts.stats.stack_bytes = made->second.stack_bytes;
  }
  return found->second;
}

sim::Range Modules::variable(const void* on_host, Loader loader) {
  if (const auto found = variables_.find(on_host); found != variables_.end())
    return variable_in(*found->second.module, found->second.symbol, loader);
  for (const auto& [key, module] : modules_) {
    for (const Module::Managed& managed : module->managed)
      if (on_host != nullptr && *managed.pointer == on_host)
        return variable_in(*module, managed.symbol, loader);
  }
  throw Refused(Status::invalid_symbol, "the symbol is no __device__ or __constant__ variable");
}

void Modules::place_managed(Module& module, Loader loader) {
  for (const Module::Managed& managed : module.managed) variable_in(module, managed.symbol, loader);
}

void Modules::unload_all() {
  for (auto& [on_host, function] : functions_)
    function = std::make_shared<Function>(Function{function->module, function->symbol});
  for (auto& [key, module] : modules_)
    if (module->managed.empty()) module->units.reset();
}

}  // namespace lanewise::cudart
