#include "common/result/finding.hpp"

#include <algorithm>
#include <set>

namespace lanewise {
namespace {

// A race is the same whichever access came first. A bad value is known by where it was made.
std::set<std::pair<std::string, std::uint32_t>> lines_of(const Finding& finding) {
  std::set<std::pair<std::string, std::uint32_t>> lines;
  for (const Location& at : finding.locations) {
    if (lines.empty() || finding.kind == FindingKind::race) lines.emplace(at.file, at.line);
  }
  return lines;
}

}  // namespace

bool is_same_fault(const Finding& a, const Finding& b) {
  if (a.kind != b.kind || a.side != b.side) return false;
  return a.was_detected() && b.was_detected() ? lines_of(a) == lines_of(b) : a.buffer == b.buffer;
}

bool has_fault(std::span<const Finding> findings, const Finding& fault) {
  return std::ranges::any_of(findings,
                             [&](const Finding& each) { return is_same_fault(each, fault); });
}

}  // namespace lanewise
