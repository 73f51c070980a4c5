#include "vulkan/backend/pipeline_cache.hpp"

#include <fmt/core.h>

namespace lanewise::vulkan {
namespace {

// All that a pipeline depends on, beside its code.
std::string settings_key(const Interface& interface, const ShaderSettings& settings) {
  std::string key =
      fmt::format("{} {} {} {}", interface.entry_point, settings.subgroup_size.value_or(0),
                  settings.full_subgroups == true, settings.full_subgroups == false);
  for (const auto& [id, value] : interface.specialization)
    key += fmt::format(" {}={}", id, value.bits);
  for (const Binding& binding : interface.bindings)
    key += fmt::format(" {}", binding.descriptors());
  return key;
}

}  // namespace

const Pipeline& PipelineCache::get(const Context& context, const Spirv& spirv,
                                   const Interface& interface, const ShaderSettings& settings) {
  std::unique_lock finding(finding_);
  Entry& entry = entries_[{spirv, settings_key(interface, settings)}];
  finding.unlock();
  const std::lock_guard creating(entry.creating);
  if (!entry.pipeline) entry.pipeline.emplace(context, spirv, interface, settings);
  return *entry.pipeline;
}

}  // namespace lanewise::vulkan
