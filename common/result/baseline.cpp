#include "common/result/baseline.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "common/text.hpp"

namespace lanewise {
namespace {

std::string identity_of(const Finding& finding, const Result& result) {
  // Which access of a race came first can change, and so can indentation.
  std::set<std::string> lines;
  for (const Location& at : finding.locations) {
    std::string text = at.source;
    std::erase_if(text, [](unsigned char letter) { return std::isspace(letter) != 0; });
    if (!text.empty()) lines.insert(std::move(text));
  }
  std::vector<std::string> parts{std::string(to_string(finding.kind))};
  parts.insert(parts.end(), lines.begin(), lines.end());
  if (lines.empty()) {
    parts.insert(parts.end(), {"", result.name(), finding.buffer,
                               std::string(finding.side ? key(*finding.side) : "")});
  }
  return join(parts, "\n");
}

void for_each_verdict(auto& result, const auto& visit) {
  visit(result.findings);
  if (result.simulated) visit(result.simulated->findings);
  if (result.portability) visit(result.portability->findings);
}

}  // namespace

KnownFindings::KnownFindings(const Report& earlier) {
  for (const Result& result : earlier.results) {
    for_each_verdict(result, [&](const std::vector<Finding>& findings) {
      Counts seen;
      for (const Finding& finding : findings) {
        const std::string identity = identity_of(finding, result);
        most_[identity] = std::max(most_[identity], ++seen[identity]);
      }
    });
  }
}

void KnownFindings::mark(Result& result) const {
  for_each_verdict(result, [&](std::vector<Finding>& findings) {
    Counts seen;
    for (Finding& finding : findings) {
      const auto known = most_.find(identity_of(finding, result));
      finding.is_known = known != most_.end() && ++seen[known->first] <= known->second;
    }
  });
}

}  // namespace lanewise
