#include "verify/variations/width_run.hpp"

#include <fmt/ranges.h>

#include "common/check/profile.hpp"
#include "common/run/run_case.hpp"
#include "common/text.hpp"

namespace lanewise {
namespace {

void require_open_width(const Plan& plan, u32 width) {
  for (const Pass& pass : plan.passes) {
    if (!pass.vulkan || pass.vulkan->shader.subgroup_size.value_or(width) == width) continue;
    throw Unsupported("the shader requires subgroups of {}", *pass.vulkan->shader.subgroup_size);
  }
}

// Outputs are not compared after a detector's finding, so such a width is not free of the others.
bool is_free_of(const Portability& part, const Finding& fault) {
  const bool was_spoilt =
      !fault.was_detected() && std::ranges::any_of(part.findings, &Finding::was_detected);
  return !part.widths.empty() && !was_spoilt && !has_fault(part.findings, fault);
}

std::string widths_with(std::span<const Portability> parts, const Finding& fault) {
  std::set<u32> widths;
  for (const Portability& part : parts) {
    if (has_fault(part.findings, fault)) widths.insert(part.widths.begin(), part.widths.end());
  }
  return fmt::format("{}", fmt::join(widths, ", "));
}

}  // namespace

Device portable_view(Device device) {
  device.max_buffer_bytes = std::max(device.max_buffer_bytes, device.memory_bytes);
  device.max_grid = {kPortableGrid, kPortableGrid, kPortableGrid};
  return device;
}

std::optional<u32> required_width(const Plan& plan) {
  std::optional<u32> width;
  for (const Pass& pass : plan.passes) {
    if (!pass.vulkan) continue;
    width = pass.vulkan->shader.subgroup_size;
    if (!width) break;
  }
  return width;
}

WidthRun width_run_of(const Plan& plan, const PlanRun& run, u32 width, const Snapshot& standard,
                      const std::string& name) {
  const CheckedWorkload& shader = *run.side(Api::vulkan);
  Snapshot ours = snapshot_of(plan, shader, width);
  if (!name.empty()) ours.name = name;
  WidthRun made{{.widths = {width},
                 .findings = differences(plan, ours, standard, FindingKind::width_dependent)}};
  if (standard.width == 0) made.snapshot = ours;
  for (Finding& finding : run.result().findings) {
    if (finding.side == Api::vulkan) made.part.findings.push_back(std::move(finding));
  }

  const Insight* insight = shader.workload().insight();
  const bool has_stored = insight == nullptr || insight->has_stored;
  if (insight != nullptr) made.lines = insight->lines;
  for (std::size_t b = 0; b < plan.buffers.size(); ++b) {
    const Buffer& buffer = plan.buffers[b];
    if (buffer.role != Role::output) continue;
    made.has_output = made.has_output || (has_stored && !shader.output(b).data()->empty());
    if (buffer.width_dependent && !buffer.expected &&
        !std::holds_alternative<Invariant>(buffer.rule.test)) {
      made.part.not_covered.push_back("the values of " + buffer.name +
                                      ", which is width_dependent");
    }
  }
  if (!made.part.findings.empty()) made.caveats = texts_of(run.caveats());
  return made;
}

WidthRun run_at_width(OpenDevice& opened, const Case& request, const Snapshot& standard) {
  const u32 width = opened.device().subgroup_size;
  WidthRun run;
  Demands needs;
  try {
    const Plan plan = plan_case(request, portable_view(opened.device()));
    needs = opened.languages().vulkan.inspect(plan).needs;
    require_open_width(plan, width);
    run = width_run_of(plan, PlanRun(opened, plan), width, standard);
  } catch (const Unsupported& cause) {
    run.refusal = cause.what();
  }
  run.part.needs = std::move(needs);
  require_no_validation_messages(opened);
  return run;
}

std::vector<Finding> distinct_findings(std::span<const Portability> parts) {
  std::vector<std::pair<Finding, u32>> all;
  for (const Portability& part : parts) {
    for (const Finding& finding : part.findings) all.emplace_back(finding, part.widths.at(0));
  }
  std::ranges::stable_sort(
      all, {}, [](const auto& each) { return each.first.kind != FindingKind::width_dependent; });

  std::vector<Finding> kept;
  std::optional<Finding> summary;
  for (auto& [finding, width] : all) {
    const bool is_everywhere = std::ranges::none_of(
        parts, [&fault = finding](const Portability& part) { return is_free_of(part, fault); });
    Finding as_width_dependent{
        .kind = FindingKind::width_dependent, .buffer = finding.buffer, .side = finding.side};
    if (finding.was_detected() && !is_everywhere) {
      const std::string widths = widths_with(parts, finding);
      as_width_dependent.message =
          fmt::format("the `{}` finding appears only at {} lanes", to_string(finding.kind), widths);
      if (!summary) summary = as_width_dependent;
      finding.message += fmt::format(" (At {} lanes; this is {}.)", widths, width);
    } else if (!is_everywhere && finding.kind != FindingKind::width_dependent) {
      finding.message = fmt::format("at {} lanes, {}", width, finding.message);
      if (finding.kind != FindingKind::schedule_dependent)
        finding.kind = FindingKind::width_dependent;
    }
    const bool is_explained =
        finding.kind == FindingKind::differs && has_fault(kept, as_width_dependent);
    if (!is_explained && !has_fault(kept, finding)) kept.push_back(finding);
  }
  if (summary && std::ranges::count(kept, FindingKind::width_dependent, &Finding::kind) == 0)
    kept.push_back(*summary);
  return kept;
}

}  // namespace lanewise
