#include "simulator/session/session.hpp"

#include "common/data/float_environment.hpp"
#include "common/error.hpp"
#include "simulator/session/launching.hpp"
#include "simulator/spirv/lower.hpp"

namespace lanewise::sim {
namespace {

// Arguments that are bytes are kept in `held`.
std::shared_ptr<Grid> grid_for(const LaunchRequest& request, const AddressSpace& memory, u64 seed,
                               std::deque<Storage>& held) {
  const Kernel& kernel = *request.kernel;
  auto grid = std::make_shared<Grid>();
  grid->program = kernel.program;
  grid->blocks = request.grid;
  grid->block = request.block;
  grid->shared_bytes = request.shared_bytes;
  grid->width = kernel.width;
  grid->threads = assign_lanes(request.block, kernel.width, request.lanes, seed);
  grid->memory = &memory;
  grid->first_block = request.first_block;
  for (const LaunchArgument& argument : request.arguments) {
    if (const auto* range = std::get_if<Range>(&argument)) {
      grid->arguments.push_back(memory.window_on(*range));
      continue;
    }
    Storage& storage = held.emplace_back(std::get<Bytes>(argument).size());
    storage.write(0, std::get<Bytes>(argument));
    grid->arguments.push_back({&storage, 0, storage.size()});
  }
  for (const Range& variable : kernel.variables)
    grid->arguments.push_back(memory.window_on(variable));
  for (const Region& region : kernel.program->regions) {
    if (region.argument == kNone) continue;
    if (region.argument >= grid->arguments.size())
      throw InputError("{} is launched with too few arguments", kernel.program->name);
    grid->arguments[region.argument].space = region.space;
  }
  return grid;
}

}  // namespace

std::unique_ptr<KernelModule> Session::load(std::string_view ptx, KernelSources sources,
                                            PlacedVariables placed) {
  return std::make_unique<KernelModule>(ptx, std::move(sources), std::move(placed), options_,
                                        memory_);
}

std::shared_ptr<const Kernel> Session::load(const vulkan::Shader& shader,
                                            const vulkan::Interface& interface, const Code& sources,
                                            u32 width) const {
  const DefaultFloatEnvironment floats;
  return std::make_shared<Kernel>(lower_shader(shader, interface, sources, options_, width), width);
}

LaunchResult Session::launch(const LaunchRequest& request) {
  const DefaultFloatEnvironment floats;
  std::deque<Storage> held;
  const std::shared_ptr<Grid> grid = grid_for(request, memory_, options_.variation.seed, held);
  grid->heap = &heap_;
  if (request.is_cooperative) {
    constexpr u64 kWorkspaceBytes = 64;
    grid->workspace = memory_.allocate({"the grid's barrier", kWorkspaceBytes});
    memory_.fill({grid->workspace, kWorkspaceBytes}, {});
  }
  LaunchResult result;
  const Findings found = run_launch(request, *grid, options_, result);
  heap_.settle();
  if (request.is_cooperative) memory_.free(grid->workspace);
  result.findings = findings_.merge(found);
  result.is_unsafe |= result.ending == Ending::trapped || result.ending == Ending::hung;
  return result;
}

std::vector<Finding> Session::check_defined(Range range, const DescribeUse& use) {
  const auto was_computed = [](u64 /*offset*/, const Origin& origin) {
    return origin.first_use != kNone || !is_access(instruction_of(origin.maker).op);
  };
  return check_output(range, {use, was_computed, sizeof(u32)});
}

std::vector<Finding> Session::check_output(Range range, const UseOfMemory& use) {
  Findings found;
  UndefinedCheck(found).check_memory(memory_.window_on(range), use);
  return findings_.merge(found);
}

}  // namespace lanewise::sim
