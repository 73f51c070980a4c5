#include "verify/variations/snapshot.hpp"

#include "common/check/explain.hpp"
#include "common/text.hpp"

namespace lanewise {
namespace {

std::optional<Finding> difference(const Plan& plan, const Buffer& buffer, const Snapshot& run,
                                  const Snapshot& standard, const ElementFilter& excused) {
  const Excerpt& ours = run.outputs.at(buffer.name);
  const Excerpt& theirs = standard.outputs.at(buffer.name);
  const std::size_t elements = ours.data()->size() / buffer.type.size;
  Finding finding{.buffer = buffer.name, .side = Api::vulkan};
  if (!ours.is_sample() && !theirs.is_sample() && ours.data()->size() != theirs.data()->size()) {
    finding.message =
        fmt::format("{} has {} {}, and {} {}", buffer.name, plural(elements, "element"), run.name,
                    theirs.data()->size() / buffer.type.size, standard.name);
    return finding;
  }
  // Two runs may lie at opposite ends of a tolerance, so the reference is the judge if it can be.
  if (buffer.expected && is_elementwise(buffer.rule) && !buffer.rule.is_exact() &&
      !compare(buffer.rule, buffer.type, theirs, Excerpt(buffer.expected)))
    return {};
  const auto wrong = compare(buffer.rule, buffer.type, ours, theirs, excused);
  if (!wrong) return {};

  finding.index = wrong->first;
  finding.field = wrong->field;
  finding.message = fmt::format("{}, {} {} as {} ({} differ)", run.name,
                                buffer.name_of(*finding.index, wrong->field), wrong->detail,
                                standard.name, share_of(*wrong, elements));
  if (is_elementwise(buffer.rule)) {
    Discrepancy found = discrepancy_of(buffer, ours, theirs, excused);
    if (buffer.valid.empty()) found.threads = thread_map(plan, Api::vulkan, buffer, run.width);
    std::vector<Version> versions{{standard.name, theirs}, {run.name, ours}};
    if (buffer.expected) versions.push_back({"expected", Excerpt(buffer.expected)});
    finding.explanation = explain(found, versions);
  }
  return finding;
}

}  // namespace

Snapshot snapshot_of(const Plan& plan, const CheckedWorkload& side, u32 width) {
  Snapshot made{.width = width, .name = fmt::format("at {} lanes", width)};
  for (std::size_t b = 0; b < plan.buffers.size() && !side.has_detected_fault(); ++b) {
    const Buffer& buffer = plan.buffers[b];
    const bool varies = std::ranges::any_of(side.findings(), [&](const Finding& finding) {
      return finding.buffer == buffer.name && (finding.kind == FindingKind::nondeterministic ||
                                               finding.kind == FindingKind::schedule_dependent);
    });
    if (buffer.role == Role::output && !varies &&
        !std::holds_alternative<Invariant>(buffer.rule.test)) {
      made.outputs[buffer.name] = side.output(b);
    }
  }
  return made;
}

std::vector<Finding> differences(const Plan& plan, const Snapshot& ours, const Snapshot& standard,
                                 FindingKind kind, const Excuses& excuses) {
  std::vector<Finding> findings;
  for (std::size_t b = 0; b < plan.buffers.size(); ++b) {
    const Buffer& buffer = plan.buffers[b];
    if (!ours.outputs.contains(buffer.name) || !standard.outputs.contains(buffer.name)) continue;
    if (buffer.width_dependent && ours.width != standard.width) continue;
    if (auto finding = difference(plan, buffer, ours, standard, excuses ? excuses(b) : nullptr))
      findings.emplace_back(*std::move(finding)).kind = kind;
  }
  return findings;
}

}  // namespace lanewise
