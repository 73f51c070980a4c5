#include "common/run/width_run.hpp"

#include <algorithm>

#include "common/check/explain.hpp"
#include "common/check/profile.hpp"
#include "common/run/plan_run.hpp"
#include "common/run/run_case.hpp"
#include "common/text.hpp"

namespace lanewise {
namespace {

// A plan that is too large for this device still has demands to report, and one that adapts its
// grid to the device should adapt to the others too.
Device planning_view(Device device) {
  device.max_buffer_bytes = std::max(device.max_buffer_bytes, device.memory_bytes);
  device.max_grid = {kPortableGrid, kPortableGrid, kPortableGrid};
  return device;
}

void require_open_width(const Plan& plan, u32 width) {
  for (const Pass& pass : plan.passes) {
    if (!pass.vulkan || pass.vulkan->shader.subgroup_size.value_or(width) == width) continue;
    throw Unsupported("the shader requires subgroups of {}", *pass.vulkan->shader.subgroup_size);
  }
}

bool is_comparable(const Buffer& buffer, const Result& result) {
  const bool varies = std::ranges::any_of(result.findings, [&](const Finding& finding) {
    return finding.buffer == buffer.name && finding.kind == FindingKind::nondeterministic;
  });
  return buffer.role == Role::output && !buffer.width_dependent && !varies &&
         !std::holds_alternative<Invariant>(buffer.rule.test);
}

std::optional<Finding> compare_widths(const Plan& plan, const Buffer& buffer, const Bytes& ours,
                                      u32 width, const Snapshot& standard) {
  const Bytes& theirs = *standard.outputs.at(buffer.name);
  Finding finding{FindingKind::width_dependent, buffer.name};
  if (ours.size() != theirs.size()) {
    finding.message = fmt::format("{} has {} at {} lanes, and {} at {}", buffer.name,
                                  plural(ours.size() / buffer.type.size, "element"), width,
                                  theirs.size() / buffer.type.size, standard.width);
    return finding;
  }
  // Two widths may lie at opposite ends of a tolerance, and each has been held to the reference.
  if (buffer.expected && is_elementwise(buffer.rule) && !buffer.rule.is_exact()) return {};
  const auto wrong = compare(buffer.rule, buffer.type, ours, theirs);
  if (!wrong) return {};
  finding.index = wrong->first;
  finding.message = fmt::format("at {} lanes {}[{}] {} as at {} ({} of {} differ)", width,
                                buffer.name, wrong->first, wrong->detail, standard.width,
                                wrong->count, plural(ours.size() / buffer.type.size, "element"));
  if (is_elementwise(buffer.rule)) {
    Discrepancy found = discrepancy_of(buffer, ours, theirs);
    if (buffer.valid.empty()) found.threads = thread_map(plan, Api::vulkan, buffer, width);
    std::vector<Version> versions{{fmt::format("at {} lanes", standard.width), theirs},
                                  {fmt::format("at {} lanes", width), ours}};
    if (buffer.expected) versions.push_back({"expected", *buffer.expected});
    finding.explanation = explain(found, versions);
  }
  return finding;
}

void run_plan(OpenDevice& opened, const Plan& plan, const Snapshot& standard, WidthRun& run) {
  const u32 width = opened.device().subgroup_size;
  require_open_width(plan, width);
  const PlanRun plan_run(opened, plan);
  const Result result = plan_run.result();
  const Outputs outputs = plan_run.observed().front().runs.front();
  Portability& part = run.part;
  part.widths = {width};
  if (standard.width == 0) run.snapshot.width = width;
  for (std::size_t b = 0; b < plan.buffers.size(); ++b) {
    const Buffer& buffer = plan.buffers[b];
    if (buffer.role == Role::output && buffer.width_dependent && !buffer.expected &&
        !std::holds_alternative<Invariant>(buffer.rule.test)) {
      part.not_covered.push_back("the values of " + buffer.name + ", which is width_dependent");
    }
    if (!is_comparable(buffer, result)) continue;
    if (standard.width == 0) run.snapshot.outputs[buffer.name] = outputs[b];
    if (!standard.outputs.contains(buffer.name)) continue;
    if (auto finding = compare_widths(plan, buffer, *outputs[b], width, standard)) {
      part.findings.push_back(*std::move(finding));
    }
  }
  for (Finding finding : result.findings) {
    finding.message = fmt::format("at {} lanes, {}", width, finding.message);
    part.findings.push_back(std::move(finding));
  }
  if (!part.findings.empty() || result.status == Status::unchecked) {
    std::ranges::move(plan_run.caveats(), std::back_inserter(part.not_covered));
  }
}

}  // namespace

WidthRun run_at_width(OpenDevice& opened, const Case& request, const Snapshot& standard) {
  WidthRun run;
  try {
    const Plan plan = plan_case(request, planning_view(opened.device()));
    run.part.needs = opened.languages().vulkan.inspect(plan).needs;
    run_plan(opened, plan, standard, run);
  } catch (const Unsupported& cause) {
    run.part.not_covered.push_back(
        fmt::format("{} lanes: {}", opened.device().subgroup_size, cause.what()));
  }
  require_no_validation_messages(opened);
  return run;
}

}  // namespace lanewise
