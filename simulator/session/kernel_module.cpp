#include "simulator/session/kernel_module.hpp"

#include "common/data/float_environment.hpp"
#include "simulator/ptx/lower.hpp"

namespace lanewise::sim {

u64 Kernel::static_shared_bytes() const {
  u64 bytes = 0;
  for (const Region& region : program->regions) {
    if (region.space == Space::shared && !region.is_dynamic && !region.is_reserved)
      bytes += region.size;
  }
  return bytes;
}

KernelModule::KernelModule(std::string_view ptx, KernelSources sources, PlacedVariables placed,
                           const SimulatorOptions& options, AddressSpace& memory)
    : sources_(std::move(sources)),
      syntax_(cuda::ptx::parse(ptx, sources_.main.name)),
      declared_(device_variables(syntax_)),
      placed_(std::move(placed)),
      options_(options),
      memory_(memory) {}

KernelModule::~KernelModule() {
  for (const auto& [symbol, held] : variables_) memory_.free(held.range.address);
}

std::shared_ptr<const Kernel> KernelModule::kernel(const std::string& symbol) {
  std::shared_ptr<const Kernel>& known = kernels_[symbol];
  if (known) return known;
  const DefaultFloatEnvironment floats;
  LoweredKernel lowered =
      lower_kernel(syntax_, symbol,
                   {.sources = sources_,
                    .address_of = [this](std::string_view name) { return address_of(name); },
                    .floats = options_.variation.floats,
                    .keeps_every_line = options_.traced.has_value()});
  auto made = std::make_shared<Kernel>(std::move(lowered.program), kWarpLanes);
  for (const std::string& name : lowered.variables)
    made->variables.push_back(variable(name).value());
  return known = std::move(made);
}

Address KernelModule::address_of(std::string_view symbol) {
  return variable(std::string(symbol)).value().address;
}

std::optional<Range> KernelModule::variable(const std::string& symbol) {
  if (const auto known = variables_.find(symbol); known != variables_.end())
    return known->second.range;
  const auto declared = std::ranges::find(declared_, symbol, &DeviceVariable::symbol);
  if (declared == declared_.end()) return std::nullopt;
  const AllocationRequest& place = placed_[symbol];
  Variable& made = variables_[symbol] = {{memory_.allocate({.name = declared->name,
                                                            .size = declared->size,
                                                            .space = declared->space,
                                                            .bytes = place.bytes,
                                                            .address = place.address}),
                                          declared->size}};
  // They may hold its own address, or that of one which holds it.
  made.first_contents =
      first_contents(syntax_, symbol, [this](std::string_view name) { return address_of(name); });
  memory_.write(made.range.address, made.first_contents);
  return made.range;
}

std::vector<Address> KernelModule::writable_variables() const {
  std::vector<Address> all;
  for (const auto& [symbol, held] : variables_) {
    if (memory_.window_on(held.range).space == Space::buffer) all.push_back(held.range.address);
  }
  return all;
}

void KernelModule::reset_variables() {
  for (const auto& [symbol, held] : variables_)
    memory_.write(held.range.address, held.first_contents);
}

}  // namespace lanewise::sim
