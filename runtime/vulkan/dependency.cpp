#include "runtime/vulkan/dependency.hpp"

namespace lanewise::runtime::icd {
namespace {

constexpr Stages kDeviceStages = ~VK_PIPELINE_STAGE_2_HOST_BIT;

// With the stages that some flags stand for. Accesses are ordered in these alone.
Stages named_by(Stages mask) {
  if ((mask & VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT) != 0) return mask | kDeviceStages;
  if ((mask & VK_PIPELINE_STAGE_2_ALL_TRANSFER_BIT) != 0)
    mask |=
        VK_PIPELINE_STAGE_2_COPY_BIT | VK_PIPELINE_STAGE_2_CLEAR_BIT | VK_PIPELINE_STAGE_2_BLIT_BIT;
  if ((mask & VK_PIPELINE_STAGE_2_ALL_GRAPHICS_BIT) != 0) mask |= kIndirectRead.stages;
  return mask;
}

// Execution is also ordered in the stages that are logically earlier, or later.
Stages and_earlier(Stages mask) {
  if ((mask & VK_PIPELINE_STAGE_2_BOTTOM_OF_PIPE_BIT) != 0) return kDeviceStages;
  return named_by(mask) | ((mask & kStorageRead.stages) != 0 ? kIndirectRead.stages : 0);
}

Stages and_later(Stages mask) {
  if ((mask & VK_PIPELINE_STAGE_2_TOP_OF_PIPE_BIT) != 0) return mask | kDeviceStages;
  return named_by(mask) | ((mask & kIndirectRead.stages) != 0 ? kStorageRead.stages : 0);
}

bool takes_in(Scope scope, Scope use) {
  return (scope.stages & use.stages) != 0 && (scope.accesses & use.accesses) != 0;
}

}  // namespace

std::string masks_for(Scope use) {
  const bool writes = (use.accesses & kAnyWrite) != 0;
  if (use.stages == kTransition.stages) return "the layout transition";
  if (use.stages == kIndirectRead.stages) return "DRAW_INDIRECT and INDIRECT_COMMAND_READ";
  if (use.stages != kStorageRead.stages)
    return writes ? "TRANSFER and TRANSFER_WRITE" : "TRANSFER and TRANSFER_READ";
  if (use.accesses == kUniformRead.accesses) return "COMPUTE_SHADER and UNIFORM_READ";
  return writes ? "COMPUTE_SHADER and SHADER_WRITE" : "COMPUTE_SHADER and SHADER_READ";
}

bool Dependencies::precedes(u32 queue, Stages stages) const {
  return queue < followers_.size() && (followers_[queue] & stages) != 0;
}

bool Dependencies::is_within(u32 queue, Stages source) const {
  const Stages stages = and_earlier(source);
  return (queue == at_.timeline && (use_.stages & stages) != 0) || precedes(queue, stages);
}

void Dependencies::follow(u32 queue, Stages stages) {
  if (followers_.size() <= queue) followers_.resize(queue + 1);
  followers_[queue] |= and_later(stages);
}

void Dependencies::show(Scope to, Interval bytes) {
  const auto says_as_much = [&](const Visibility& known) {
    return covers(known.bytes, bytes) && (to.stages & ~known.to.stages) == 0 &&
           (to.accesses & ~known.to.accesses) == 0;
  };
  if (!is_empty(bytes) && std::ranges::none_of(visible_, says_as_much))
    visible_.push_back({to, bytes});
}

void Dependencies::pass(u32 queue, std::span<const Barrier> barriers) {
  const bool writes = (use_.accesses & kAnyWrite) != 0;
  Stages later = 0;
  for (const Barrier& barrier : barriers) {
    if (!is_within(queue, barrier.source.stages)) continue;
    later |= barrier.target.stages;
    const Interval bytes = common_part(barrier.bytes, hull_);
    if (!writes || is_empty(bytes)) continue;
    if (takes_in({named_by(barrier.source.stages), barrier.source.accesses}, use_) &&
        std::ranges::none_of(available_, [&](Interval known) { return covers(known, bytes); })) {
      available_.push_back(bytes);
    }
    for (const Interval& made : available_)
      show({named_by(barrier.target.stages), barrier.target.accesses}, common_part(made, bytes));
  }
  follow(queue, later);
}

// A semaphore makes every write available, and visible to all of the device.
void Dependencies::pass_wait(u32 queue, const Signal& signal, Stages waiting) {
  if (!signal.clock.is_after(at_)) return;
  if (signal.queue == at_.timeline && !is_within(signal.queue, signal.stages)) return;
  follow(queue, waiting);
  make_available();
  show({kDeviceStages, ~Accesses{0}}, kAllBytes);
}

std::vector<Interval> Dependencies::visible_to(Scope use) const {
  std::vector<Interval> bytes;
  for (const Visibility& visibility : visible_) {
    if (takes_in(visibility.to, use)) bytes.push_back(visibility.bytes);
  }
  return bytes;
}

}  // namespace lanewise::runtime::icd
