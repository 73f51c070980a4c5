#include "runtime/cuda/launches.hpp"

#include "cuda/frontend/launch_limits.hpp"
#include "runtime/cuda/this_call.hpp"

namespace lanewise::cudart {
namespace {

Status status_for(cuda::LaunchRefusal::Cause cause) {
  using enum cuda::LaunchRefusal::Cause;
  switch (cause) {
    case empty:
    case grid:
    case block:
    case block_threads:
      return this_call().major < 13 ? Status::invalid_configuration : Status::invalid_value;
    case not_resident: return Status::cooperative_too_large;
    case registers: return Status::out_of_resources;
    default: return Status::invalid_value;
  }
}

Status status_after(const sim::LaunchResult& result, const Function& function) {
  if (result.is_misaligned) return Status::misaligned_address;
  if (result.has_strayed) return Status::illegal_address;
  switch (result.ending) {
    case sim::Ending::finished: return Status::success;
    case sim::Ending::hung: return Status::timed_out;
    case sim::Ending::given_up: return Status::not_supported;
    case sim::Ending::trapped: break;
  }
  const bool can_assert = function.unit->ptx.find("__assertfail") != std::string::npos;
  return can_assert ? Status::assertion : Status::launch_failure;
}

void run_kernel(Device& device, const Function& function, const sim::LaunchRequest& request,
                const Slot& slot) {
  const std::string& name = function.facts.entry.name;
  runtime::Launched launched = device.simulation.launch(
      {name,
       runtime::KernelOrigin{function.unit->ptx, function.symbol, function.unit->loaded.get()},
       request});
  sim::LaunchResult& result = launched.result;
  std::string printed;
  for (const sim::Printed& call : result.printed) printed += call.text;
  if (!printed.empty()) device.print(slot.at, std::move(printed));
  device.fail(status_after(result, function));
  device.allocations.check_written(result.written);
  device.account(slot, {"`" + name + "`", launched.number}, std::move(result.footprint));
}

}  // namespace

Node node_for(Device& device, const KernelNode& launch, u64 shared_bytes, bool is_cooperative) {
  const auto function = device.modules.function(launch.function, device.loader());
  const cuda::KernelSignature& entry = function->facts.entry;
  sim::LaunchRequest request{.kernel = function->kernel,
                             .grid = launch.grid.wide(),
                             .block = launch.block.wide(),
                             .shared_bytes = shared_bytes,
                             .is_cooperative = is_cooperative,
                             .records_footprint = true};
  if (const auto refusal =
          cuda::launch_refusal(function->facts, {request.grid, request.block, shared_bytes,
                                                 function->most_dynamic_shared(), is_cooperative}))
    throw Refused(status_for(refusal->cause), "`{}` does not run, since {}", entry.name,
                  to_string(*refusal));

  if (launch.extra != nullptr)
    throw Unsupported("a kernel's arguments in `extra` are not simulated");
  for (std::size_t i = 0; i < entry.parameters.size(); ++i) {
    const auto* first = static_cast<const std::byte*>((&at(launch.arguments))[i]);
    request.arguments.emplace_back(Bytes(&at(first), first + entry.parameters[i].size));
  }
  return {NodeType::kernel,
          device.operation([&device, function, asked = std::move(request)](const Slot& slot) {
            run_kernel(device, *function, asked, slot);
          })};
}

Node node_for(const HostNode& callback) {
  require(callback.function != nullptr);
  return {NodeType::host, {[callback](const Slot&) { callback.function(callback.data); }, true}};
}

}  // namespace lanewise::cudart
