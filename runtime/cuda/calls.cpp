#include "runtime/cuda/calls.hpp"

#include <unistd.h>

namespace lanewise::cudart {
namespace {

// Nothing here is ever destroyed, since the program's own destructors may still make calls.
Device* device_in_use = nullptr;

// By thread and message.
std::map<std::thread::id, std::map<std::string, u64>>& refusals() {
  static auto* const tickets = new std::map<std::thread::id, std::map<std::string, u64>>;
  return *tickets;
}

void report_refusal(const Refused& refused) {
  constexpr std::size_t kMostPending = 100;
  const std::string_view call = this_call().name;
  const std::string message =
      fmt::format("{} fails with {}: {}. The program does not fetch that with cudaGetLastError",
                  call.starts_with("cudaLaunchKernel") ||
                          call.starts_with("cudaLaunchCooperative") || call.starts_with("__")
                      ? "a launch"
                      : call,
                  name_of(refused.status), refused.what());
  auto& tickets = refusals()[std::this_thread::get_id()];
  if (tickets.size() < kMostPending && !tickets.contains(message))
    tickets[message] = device_in_use->simulation.report_provisionally(
        {.kind = FindingKind::invalid_call, .message = message});
}

void not_simulated(Device& /*device*/) {
  throw Unsupported("{} is not simulated", this_call().name);
}

void not_of_the_runtime(Device& /*device*/) {
  throw Unsupported(
      "{} is not simulated, since only code that goes through libcudart is. Leave out the tests "
      "that use {}",
      this_call().name, this_call().name == "cuInit" ? "the driver API" : "that library");
}

// Every one of those libraries has an error 1.
int fail_other_library() {
  Guarded<not_of_the_runtime, Role::query>::call();
  return 1;
}

}  // namespace

void* function_for(std::string_view name, int major) {
  static const auto* const known = [] {
    auto* all = new std::map<std::string_view, void*>;
    for (const Entries& entries : {device_calls(), memory_calls(), copy_calls(), texture_calls(),
                                   kernel_calls(), stream_calls(), graph_calls()})
      for (const Entry& each : entries) all->emplace(each.name, each.function);
    return all;
  }();
  if (major == 0) return reinterpret_cast<void*>(fail_other_library);
  const std::string own = fmt::format("{}@{}", name, major);
  if (name.ends_with("_v2") || name.ends_with("_v3")) name.remove_suffix(3);
  for (const std::string_view wanted : {std::string_view(own), name})
    if (const auto found = known->find(wanted); found != known->end()) return found->second;
  return entry<not_simulated, Role::query>(name).function;
}

std::recursive_mutex& runtime_mutex() {
  static std::recursive_mutex mutex;
  return mutex;
}

Modules& registered_modules() {
  static auto* const modules = new Modules;
  return *modules;
}

Device& the_device() {
  if (device_in_use != nullptr) return *device_in_use;
  runtime::Simulation* simulation = runtime::Simulation::of_process(Api::cuda);
  require(simulation != nullptr, Status::no_device);
  device_in_use = new Device(*simulation, registered_modules(), runtime_mutex());
  static const pid_t owner = getpid();
  std::atexit([] {
    if (getpid() == owner) device_in_use->at_exit();
  });
  return *device_in_use;
}

Device& device_for(Role role) {
  Device& device = the_device();
  if (role == Role::query) return device;
  if (Queue::is_in_callback())
    throw Refused(Status::not_permitted, "a stream's callback may not call CUDA");
  device.require_working();
  return device;
}

Status status_of_exception(Role role) {
  Status status = Status::not_supported;
  try {
    throw;
  } catch (const DeviceFailed& failed) {
    status = failed.status;
  } catch (const Refused& refused) {
    status = refused.status;
    if (role == Role::work && device_in_use != nullptr) report_refusal(refused);
  } catch (const std::exception& error) {
    if (device_in_use != nullptr) device_in_use->simulation.not_covered(error.what());
  }
  if (status != Status::not_ready) this_call().last_error = status;
  return status;
}

void withdraw_refusals() {
  const std::lock_guard held(runtime_mutex());
  if (const auto tickets = refusals().extract(std::this_thread::get_id()))
    for (const auto& [message, ticket] : tickets.mapped())
      device_in_use->simulation.withdraw(ticket);
}

}  // namespace lanewise::cudart
