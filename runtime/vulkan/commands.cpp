#include "runtime/vulkan/commands.hpp"

#include <unordered_map>

#include "runtime/vulkan/entry.hpp"

namespace lanewise::runtime::icd {
namespace {

using Commands = std::unordered_map<std::string_view, std::pair<Level, PFN_vkVoidFunction>>;

std::string_view without_suffix(std::string_view name) {
  return name.ends_with("KHR") || name.ends_with("EXT") ? name.substr(0, name.size() - 3) : name;
}

PFN_vkVoidFunction find_device_command(const char* name) {
  return find_command(name, Level::device);
}

PFN_vkVoidFunction find_any_command(const char* name) { return find_command(name, {}); }

Commands gather_commands() {
  std::unordered_map<std::string_view, PFN_vkVoidFunction> simulated;
  for (const Entries& entries :
       {instance_entries(), physical_device_entries(), memory_entries(), format_entries(),
        image_entries(), image_transfer_entries(), descriptor_entries(), pipeline_entries(),
        command_buffer_entries(), binding_entries(), transfer_entries(), barrier_entries(),
        query_entries(), queue_entries(), signal_entries(),
        Entries{LANEWISE_ENTRY(vkGetDeviceProcAddr, find_device_command),
                LANEWISE_ENTRY(vkGetInstanceProcAddr, find_any_command)}}) {
    for (const Entry& entry : entries) simulated[without_suffix(entry.name)] = entry.function;
  }
  Commands commands;
  for (const CommandRow& row : command_rows()) {
    const auto found = simulated.find(without_suffix(row.name));
    commands[row.name] = {row.level, found == simulated.end() ? row.refusal : found->second};
  }
  return commands;
}

}  // namespace

bool has_device() { return Simulation::of_process(Api::vulkan) != nullptr; }

PFN_vkVoidFunction find_command(const char* name, std::optional<Level> level) {
  static const auto* const commands = new Commands(gather_commands());
  const auto found = commands->find(name);
  if (found == commands->end() || !has_device()) return nullptr;
  return !level || found->second.first == *level ? found->second.second : nullptr;
}

}  // namespace lanewise::runtime::icd
