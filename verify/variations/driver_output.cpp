#include "verify/variations/driver_output.hpp"

#include "verify/variations/width_run.hpp"

namespace lanewise {
namespace {

// False too if the simulator cannot tell.
bool is_right_at(u32 width, const SimulatedRun& run, const Snapshot& kernel) {
  Variation variation = run.simulation().options.variation;
  variation.width = width;
  try {
    const SimulatedRun shader(run.varied(variation));
    const Snapshot ours = snapshot_of(shader.plan(), *shader.run().side(Api::vulkan), width);
    return !shader.run().has_findings(Api::vulkan) &&
           differences(run.plan(), ours, kernel, FindingKind::differs).empty();
  } catch (const Unsupported&) {
    return false;
  }
}

}  // namespace

DriverOutput DriverOutput::of(const Plan& plan, const PlanRun& run, const Result& result,
                              const Device& device) {
  if (result.status != Status::unchecked || run.side(Api::cuda) != nullptr) return {};
  const u32 width = required_width(plan).value_or(device.subgroup_size);
  DriverOutput made{snapshot_of(plan, *run.side(Api::vulkan), width),
                    std::ranges::count(result.notes, NoteKind::driver_fault, &Note::kind) > 0};
  made.snapshot.name = fmt::format("on {} at {} lanes", device.name, width);
  for (const Buffer& buffer : plan.buffers) {
    if (buffer.expected) made.snapshot.outputs.erase(buffer.name);
  }
  return made;
}

void hold_to_kernel(const DriverOutput& driver, const SimulatedRun& run, FloatDoubt& doubt,
                    Result& verdict) {
  const CheckedWorkload* side = run.run().side(Api::cuda);
  if (side == nullptr || driver.snapshot.outputs.empty()) return;
  Snapshot kernel = snapshot_of(run.plan(), *side, kWarpLanes);
  kernel.name = "in the simulated kernel";
  const Snapshot& ours = driver.snapshot;
  if (differences(run.plan(), ours, kernel, FindingKind::differs).empty()) return;

  std::vector<Finding> findings =
      differences(run.plan(), ours, kernel, FindingKind::differs, [&](std::size_t b) {
        return doubt.could_give(b, ours.outputs.at(run.plan().buffers[b].name));
      });
  if (findings.empty()) {
    verdict.notes.push_back(
        remark(fmt::format("{}, floats differ from the kernel's, by no more than a GPU may "
                           "approximate or fuse",
                           ours.name)));
  } else if (!is_right_at(ours.width, run, kernel)) {
    verdict.findings = std::move(findings);
  } else {
    const std::string dispute =
        findings.front().message + "; the simulator finds the shader right at that width";
    if (driver.has_known_fault) {
      verdict.notes.push_back(remark(dispute));
    } else {
      verdict.gaps.push_back({GapKind::undecided, dispute});
    }
  }
}

}  // namespace lanewise
