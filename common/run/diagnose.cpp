#include "common/run/diagnose.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/check/explain.hpp"

namespace lanewise {
namespace {

using Sides = PerApi<const CheckedWorkload*>;

std::string who_differs(const Buffer& buffer, std::size_t b, const Sides& sides, Api api) {
  const Api other = api == Api::cuda ? Api::vulkan : Api::cuda;
  if (!buffer.expected) return "there is no reference, so either side may be the wrong one";
  if (sides[other] == nullptr) return fmt::format("{} differs from the reference", title(api));
  const Excerpt& ours = sides[api]->output(b);
  const Excerpt& theirs = sides[other]->output(b);
  if ((theirs.is_sample() || theirs.data()->size() == buffer.expected->size()) &&
      !compare(buffer.rule, buffer.type, theirs, Excerpt(buffer.expected))) {
    return fmt::format("{} differs from the reference, and {} agrees with it", title(api),
                       title(other));
  }
  return same_bytes(*theirs.shared_with(ours).data(), *ours.shared_with(theirs).data())
             ? "both sides differ from the reference, and agree with each other"
             : "both sides differ from the reference";
}

std::vector<Version> versions_of(const Buffer& buffer, std::size_t b, const Sides& sides) {
  std::vector<Version> versions;
  for (const Api api : kApis) {
    const CheckedWorkload* side = sides[api];
    if (side == nullptr) continue;
    versions.push_back({std::string(key(api)), side->output(b),
                        [=](std::size_t i) { return side->is_unwritten(b, i); }});
  }
  if (buffer.expected) versions.push_back({"expected", Excerpt(buffer.expected)});
  return versions;
}

Discrepancy unwritten_elements(const Buffer& buffer, std::size_t b, const CheckedWorkload& side) {
  std::vector<bool> wrong(side.runs()[0][b]->size() / buffer.type.size);
  for (std::size_t i = 0; i < wrong.size(); ++i) wrong[i] = side.is_unwritten(b, i);
  Discrepancy found{buffer.type, std::move(wrong)};
  if (buffer.type.record != nullptr) {
    found.wrong_part = [&side, b](std::size_t i) { return side.unwritten_part(b, i); };
  }
  return found;
}

// Without a reference, it is Vulkan that has the finding, for being unlike CUDA.
Discrepancy differing_elements(const Buffer& buffer, std::size_t b, const Sides& sides, Api api,
                               const ElementFilter& excused) {
  const Excerpt standard = buffer.expected ? Excerpt(buffer.expected) : sides.cuda->output(b);
  return discrepancy_of(buffer, sides[api]->output(b), standard, [&](std::size_t i) {
    return sides[api]->is_unwritten(b, i) || (!buffer.expected && sides.cuda->is_unwritten(b, i)) ||
           (excused && excused(i));
  });
}

}  // namespace

Finding explained(Finding finding, const Plan& plan, const Sides& sides, Api api, u32 width,
                  const ElementFilter& excused) {
  finding.side = api;
  if (finding.was_detected()) return finding;
  const std::size_t b = index_of(plan.buffers, finding.buffer);
  const Buffer& buffer = plan.buffers[b];
  const bool has_standard = buffer.expected || (api == Api::vulkan && sides.cuda != nullptr);
  const bool differs =
      finding.kind == FindingKind::differs && is_elementwise(buffer.rule) && has_standard;
  if (!differs && finding.kind != FindingKind::unwritten) return finding;
  Discrepancy found = differs ? differing_elements(buffer, b, sides, api, excused)
                              : unwritten_elements(buffer, b, *sides[api]);
  if (std::ranges::count(found.wrong, true) == 0) return finding;  // Only its length is wrong.
  if (buffer.valid.empty()) found.threads = thread_map(plan, api, buffer, width);
  const std::vector<Version> versions = versions_of(buffer, b, sides);
  finding.explanation = explain(found, versions);
  const Version& own = *std::ranges::find(versions, key(api), &Version::name);
  if (buffer.shown_columns > 0 && buffer.expected && buffer.type.record == nullptr &&
      !own.values.is_sample())
    finding.explanation->table = beside_expected(found, buffer, own);
  if (differs) finding.explanation->sides = who_differs(buffer, b, sides, api);
  return finding;
}

}  // namespace lanewise
