// What nvcc's generated code calls, launches, and what can be asked of a kernel.

#include "cuda/frontend/launch_limits.hpp"
#include "runtime/cuda/calls.hpp"
#include "runtime/cuda/card.hpp"
#include "runtime/cuda/launches.hpp"

namespace lanewise::cudart {
namespace {

// These run as the program starts, whether or not it will use the device.

Module* register_module(const FatbinWrapper* wrapper) {
  const std::lock_guard held(runtime_mutex());
  return registered_modules().add(*wrapper);
}

void end_registering() {}

void unregister_module(const Module* module) {
  const std::lock_guard held(runtime_mutex());
  registered_modules().remove(module);
}

void register_function(const Module* module, const void* stub, const char*, const char* symbol) {
  const std::lock_guard held(runtime_mutex());
  registered_modules().add_function(module, stub, symbol);
}

void register_variable(const Module* module, const void* shadow, const char*, const char* symbol) {
  const std::lock_guard held(runtime_mutex());
  registered_modules().add_variable(module, shadow, symbol);
}

void register_managed(Module* module, void** pointer, const char*, const char* symbol, int,
                      u64 size) {
  const std::lock_guard held(runtime_mutex());
  module->managed.push_back({symbol, size, pointer});
}

void place_managed(Device& device, Module* module) {
  Modules::place_managed(*module, device.loader());
}

// It comes before the host's first use of a __managed__ variable.
bool initialise_module(Module* module) {
  return Guarded<place_managed, Role::query>::call(module) == Status::success;
}

// A launch's arguments are worked out between these two, and may launch kernels themselves.
struct Configurations {
  std::array<LaunchConfiguration, 32> stack;
  std::size_t depth;
};
thread_local Configurations configurations;

Status push_configuration(Size3 grid, Size3 block, u64 shared_bytes, Handle stream) {
  if (configurations.depth == configurations.stack.size())
    return this_call().last_error = Status::out_of_memory;
  configurations.stack[configurations.depth++] = {grid, block, shared_bytes, stream};
  return Status::success;
}

Status pop_configuration(Size3* grid, Size3* block, u64* shared_bytes, Handle* stream) {
  if (configurations.depth == 0) return this_call().last_error = Status::missing_configuration;
  const LaunchConfiguration& last = configurations.stack[--configurations.depth];
  std::tie(*grid, *block, *shared_bytes, *stream) =
      std::tie(last.grid, last.block, last.shared_bytes, last.stream);
  return Status::success;
}

// A kernel's handle is the address of its stub.
void get_kernel(Device& device, const void** kernel, const void* stub) {
  require(device.modules.has_function(stub), Status::invalid_function);
  at(kernel) = stub;
}

void launch_kernel(Device& device, const void* function, Size3 grid, Size3 block, void** arguments,
                   u64 shared_bytes, Handle stream) {
  device.streams.submit(stream,
                        node_for(device, {function, grid, block, 0, arguments}, shared_bytes));
}

void launch_together(Device& device, const void* function, Size3 grid, Size3 block,
                     void** arguments, u64 shared_bytes, Handle stream) {
  device.streams.submit(
      stream, node_for(device, {function, grid, block, 0, arguments}, shared_bytes, true));
}

bool asks_to_cooperate(const LaunchAttribute& attribute) {
  constexpr u32 kCooperative = 2;
  return attribute.id == kCooperative && attribute.value[0] != 0;
}

void require_simulated(const LaunchAttribute& attribute) {
  enum : u32 { kCluster = 4, kEvent = 7, kCompletionEvent = 12, kUpdatable = 13 };
  const AttributeValue& value = attribute.value;
  if (attribute.id == kCluster && Size3{value[0], value[1], value[2]}.wide().volume() > 1)
    throw Unsupported("a launch with clusters of blocks is not simulated");
  if (attribute.id == kEvent || attribute.id == kCompletionEvent || attribute.id == kUpdatable)
    throw Unsupported("the launch attribute {} is not simulated", attribute.id);
}

void launch_configured(Device& device, const LaunchConfiguration* configuration,
                       const void* function, void** arguments) {
  const LaunchConfiguration& how = at(configuration);
  const std::span attributes(how.attributes, how.attribute_count);
  std::ranges::for_each(attributes, require_simulated);
  (std::ranges::any_of(attributes, asks_to_cooperate) ? launch_together : launch_kernel)(
      device, function, how.grid, how.block, arguments, how.shared_bytes, how.stream);
}

Function& function_of(Device& device, const void* stub) {
  return *device.modules.function(stub, device.loader());
}

// A guess, for a program that holds no machine code to tell.
u64 registers_of(const Function& function) { return function.facts.stats.registers.value_or(32); }

void get_function_attributes(Device& device, FunctionAttributes* is, const void* stub) {
  const Function& function = function_of(device, stub);
  at(is) = {.shared_bytes = function.facts.stats.shared_bytes.value_or(0),
            .local_bytes = function.facts.stats.stack_bytes.value_or(0),
            .most_threads = static_cast<u32>(cuda::most_threads(function.facts)),
            .registers = static_cast<u32>(registers_of(function)),
            .ptx_version = function.unit->architecture,
            .binary_version = kCardArchitecture,
            .most_dynamic_shared = static_cast<u32>(function.most_dynamic_shared()),
            .carveout = function.carveout};
  for (const auto& variable : function.unit->loaded->syntax().variables())
    if (variable.space == cuda::ptx::StateSpace::constant) is->constant_bytes += variable.size();
}

void set_function_attribute(Device& device, const void* stub, int attribute, int value) {
  enum : int { kMostDynamicShared = 8, kCarveout = 9 };
  Function& function = function_of(device, stub);
  if (attribute == kMostDynamicShared) {
    require(value >= 0 && value + function.facts.stats.shared_bytes.value_or(0) <=
                              cuda::CardLimits().shared_bytes);
    function.shared_bytes_granted = value;
  } else if (attribute == kCarveout) {
    require(value >= -1 && value <= 100);
    function.carveout = value;
  } else {
    throw Unsupported("a kernel's attributes of clusters are not simulated");
  }
}

void advise_function(Device& device, const void* stub) {
  require(device.modules.has_function(stub), Status::invalid_function);
}

void get_function_name(Device& device, const char** name, const void* stub) {
  at(name) = function_of(device, stub).symbol.c_str();
}

u64 resident_blocks(const Function& function, int threads, u64 shared_bytes) {
  require(threads > 0);
  if (static_cast<u64>(threads) > cuda::most_threads(function.facts) ||
      shared_bytes > function.most_dynamic_shared())
    return 0;
  return calculate_residency(kH100, {static_cast<u64>(threads), registers_of(function),
                                     function.facts.stats.shared_bytes.value_or(0) + shared_bytes})
      .blocks;
}

void get_occupancy(Device& device, int* blocks, const void* stub, int threads, u64 shared_bytes) {
  at(blocks) = static_cast<int>(resident_blocks(function_of(device, stub), threads, shared_bytes));
}

void get_spare_shared(Device& device, u64* bytes, const void* stub, int blocks, int threads) {
  const Function& function = function_of(device, stub);
  require(blocks > 0 && resident_blocks(function, threads, 0) >= static_cast<u64>(blocks));
  const u64 share = u64{kH100.shared_bytes} / blocks / kH100.shared_unit * kH100.shared_unit;
  at(bytes) =
      std::min(function.most_dynamic_shared(),
               share - kH100.shared_reserved - function.facts.stats.shared_bytes.value_or(0));
}

}  // namespace

Entries kernel_calls() {
  using enum Role;
  return {
      unguarded("__cudaRegisterFatBinary", register_module),
      unguarded("__cudaRegisterFatBinaryEnd", end_registering),
      unguarded("__cudaUnregisterFatBinary", unregister_module),
      unguarded("__cudaRegisterFunction", register_function),
      unguarded("__cudaRegisterVar", register_variable),
      unguarded("__cudaRegisterManagedVar", register_managed),
      unguarded("__cudaInitModule", initialise_module),
      unguarded("__cudaPushCallConfiguration", push_configuration),
      unguarded("__cudaPopCallConfiguration", pop_configuration),
      entry<get_kernel, query>("__cudaGetKernel"),
      entry<get_kernel, query>("cudaGetKernel"),
      entry<launch_kernel, work>("__cudaLaunchKernel"),
      entry<launch_kernel, work>("cudaLaunchKernel"),
      entry<launch_together, work>("cudaLaunchCooperativeKernel"),
      entry<launch_configured, work>("cudaLaunchKernelExC"),
      entry<get_function_attributes>("cudaFuncGetAttributes"),
      entry<set_function_attribute>("cudaFuncSetAttribute"),
      entry<advise_function>("cudaFuncSetCacheConfig"),
      entry<advise_function>("cudaFuncSetSharedMemConfig"),
      entry<get_function_name>("cudaFuncGetName"),
      entry<get_occupancy>("cudaOccupancyMaxActiveBlocksPerMultiprocessor"),
      entry<get_occupancy>("cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags"),
      entry<get_spare_shared>("cudaOccupancyAvailableDynamicSMemPerBlock"),
  };
}

}  // namespace lanewise::cudart
