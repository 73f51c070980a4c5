#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace lanewise {

enum class FindingKind { differs, unwritten, out_of_bounds, input_modified, nondeterministic };

// One way in which a case went wrong.
struct Finding {
  FindingKind kind = FindingKind::differs;
  std::string buffer;
  std::optional<std::int64_t> index;  // the first element concerned; negative before the buffer
  std::string message;
};

// An output that is held to a rule other than bit for bit, and how much of that room it used.
struct LooseRule {
  std::string buffer;
  std::string rule;
  std::string reason;
  double worst_difference = 0;  // between the sides, or a side and the reference
};

}  // namespace lanewise
