#include "primitives/device/library.hpp"

#include <algorithm>

#include "primitives/device/refusal.hpp"

namespace lanewise::primitives {
namespace {

const std::map<Primitive, LwPrimitiveFlags>& flags() {
  static const std::map<Primitive, LwPrimitiveFlags> kFlags{
      {Primitive::reduce_u32, LW_PRIMITIVE_REDUCE_BIT},
      {Primitive::reduce_f32, LW_PRIMITIVE_REDUCE_BIT},
      {Primitive::inclusive_scan, LW_PRIMITIVE_SCAN_BIT},
      {Primitive::exclusive_scan, LW_PRIMITIVE_SCAN_BIT},
      {Primitive::compact, LW_PRIMITIVE_COMPACT_BIT},
      {Primitive::histogram, LW_PRIMITIVE_HISTOGRAM_BIT},
      {Primitive::sort_keys, LW_PRIMITIVE_SORT_KEYS_BIT},
      {Primitive::sort_pairs, LW_PRIMITIVE_SORT_PAIRS_BIT}};
  return kFlags;
}

bool has_result_when_empty(Primitive primitive) {
  return !is_sort(primitive) && flags().at(primitive) != LW_PRIMITIVE_SCAN_BIT;
}

}  // namespace

#define LANEWISE_COMMAND(name) LANEWISE_LOAD(pipelines_.loader(), info.device, name)

Library::Library(const LwLibraryCreateInfo& info, const PhysicalDevice& physical)
    : chosen_(info.target.primitives),
      hardware_(physical.hardware()),
      max_range_(physical.limits().maxStorageBufferRange),
      pipelines_(info, physical.require_enabled(*info.pDeviceCreateInfo).pipeline_robustness),
      rules_{std::max<u64>(16, physical.limits().minStorageBufferOffsetAlignment),
             [device = info.device,
              measure = LANEWISE_COMMAND(vkGetBufferMemoryRequirements)](VkBuffer buffer) {
               VkMemoryRequirements needs{};
               measure(device, buffer, &needs);
               return needs.size;
             }},
      bind_pipeline_(LANEWISE_COMMAND(vkCmdBindPipeline)),
      push_descriptors_(LANEWISE_COMMAND(vkCmdPushDescriptorSetKHR)),
      push_constants_(LANEWISE_COMMAND(vkCmdPushConstants)),
      dispatch_(LANEWISE_COMMAND(vkCmdDispatch)),
      barrier_(LANEWISE_COMMAND(vkCmdPipelineBarrier)) {}

#undef LANEWISE_COMMAND

void Library::require_allowed(Primitive primitive, u32 count) const {
  require((chosen_ & flags().at(primitive)) != 0, LW_ERROR_PRIMITIVE_NOT_CHOSEN);
  // Shaders index with 32 bits, and round sizes up to whole tiles.
  require(count <= (is_sort(primitive) ? kMaxKeys : 1U << 31) &&
              input_bytes(primitive, count) <= max_range_,
          LW_ERROR_COUNT_TOO_LARGE);
}

u64 Library::scratch_size(LwPrimitiveFlags primitives, u32 count) const {
  require(primitives != 0 && primitives <= LW_PRIMITIVE_ALL);
  std::vector<u32> counts = tuning_steps(hardware_);
  counts.push_back(count);
  u64 most = 0;
  for (const auto& [primitive, flag] : flags()) {
    if ((primitives & flag) == 0) continue;
    require_allowed(primitive, count);
    for (const u32 n : counts) {
      const Tuning tuning = shipped_tuning(primitive, std::min(n, count), hardware_);
      most = std::max(most, scratch_bytes(schedule_of(tuning, hardware_)));
    }
  }
  return most;
}

Schedule Library::schedule_for(const Call& call) const {
  SortOptions options{.passes = tiles_of(call.bit_count, 8)};
  // The first pass must leave the input, and the last return to it. One over no bits is a copy.
  if (call.is_in_place()) options.passes += options.passes % 2;
  Schedule schedule =
      schedule_of(shipped_tuning(call.primitive, call.count.value, hardware_), hardware_, options);
  for (Step& step : schedule.steps) {
    if (step.file == "clear") continue;  // It covers the largest count.
    step.defines.insert({{"COUNTED", call.count.buffer != VK_NULL_HANDLE},
                         {"KEY_TYPE", static_cast<u32>(call.key_type)},
                         {"DESCENDING", call.descending},
                         {"RANGED", call.bit_count < 32}});
  }
  if (call.clears_counter)
    schedule.steps.insert(schedule.steps.begin(), clearing(Slot::finished, 1));
  return schedule;
}

void Library::record(VkCommandBuffer commands, const Call& call) {
  require(commands != nullptr);
  require_allowed(call.primitive, call.count.value);
  if (call.count.value == 0 && !has_result_when_empty(call.primitive)) return;
  const Schedule schedule = schedule_for(call);
  const Bindings bindings(call, schedule, rules_);
  std::vector<VkPipeline> built;
  built.reserve(schedule.steps.size());
  for (const Step& step : schedule.steps) built.push_back(pipelines_.of(step));

  // Nothing fails from here on.
  const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                               VK_ACCESS_SHADER_WRITE_BIT,
                               VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
  for (std::size_t i = 0; i < built.size(); ++i) {
    if (i > 0) {
      barrier_(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
               0, 1, &memory, 0, nullptr, 0, nullptr);
    }
    bind_pipeline_(commands, VK_PIPELINE_BIND_POINT_COMPUTE, built[i]);
    dispatch(commands, schedule.steps[i], bindings,
             {{}, bindings.count_at(), bindings.result_at(), call.first_bit, call.bit_count});
  }
}

void Library::dispatch(VkCommandBuffer commands, const Step& step, const Bindings& bindings,
                       PushConstants constants) const {
  std::array<VkDescriptorBufferInfo, kBindings> ranges{};
  std::array<VkWriteDescriptorSet, kBindings> writes{};
  const std::size_t own = step.buffers.size();
  for (u32 i = 0; i <= own; ++i) {
    ranges.at(i) = i < own ? bindings.of(step.buffers[i]) : bindings.count();
    writes.at(i) = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                    .dstBinding = i < own ? i : kBindings - 1,
                    .descriptorCount = 1,
                    .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                    .pBufferInfo = &ranges.at(i)};
  }
  push_descriptors_(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipelines_.layout(), 0,
                    static_cast<u32>(own + 1), writes.data());
  std::ranges::copy(step.scalars, constants.scalars.begin());
  push_constants_(commands, pipelines_.layout(), VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof constants,
                  &constants);
  dispatch_(commands, step.columns, step.rows, 1);
}

}  // namespace lanewise::primitives
