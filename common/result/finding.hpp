#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/plan/params.hpp"

namespace lanewise {

enum class FindingKind {
  differs,
  unwritten,
  out_of_bounds,
  input_modified,
  nondeterministic,
  width_dependent,
  over_limit,
  // Only the simulator sees these.
  race,
  uninitialized,
  undefined,
  divergent_barrier,
  lane_dependent,
  schedule_dependent,
  precision_dependent,
  assertion,
  invalid_call,
  too_costly,
};

struct WrongElement {
  std::uint64_t index = 0;
  Settings values;  // as text, by who gave them: "cuda", "vulkan", "expected"
  std::optional<std::uint64_t> ulp;

  // Where the launch's shape says which thread writes it.
  std::optional<std::uint64_t> block;
  std::optional<std::uint64_t> warp;
  std::optional<std::uint64_t> lane;

  std::string field;  // in a record, the first wrong number: "d", "qs[5]"
  std::string texel;  // in an image: "(3, 1).g"
};

// What can be said about the elements behind a finding.
struct Explanation {
  std::uint64_t wrong = 0;
  std::vector<WrongElement> elements;  // the first few
  std::string sides;                   // which side differs from the reference
  std::vector<std::string> patterns;
  std::vector<std::string> picture;  // a line for each of the first warps with a wrong lane
  std::vector<std::string> table;    // the wrong rows beside the right ones, if the buffer asks
};

// A line of a kernel or shader that has a part in a finding.
struct Location {
  std::string file;
  std::uint32_t line = 0;  // 0 if the code has no line numbers
  std::string message;     // what happened there
  std::string source;      // the line's text, if it is known

  bool operator==(const Location&) const = default;
};

// One way in which a case went wrong.
struct Finding {
  FindingKind kind = FindingKind::differs;
  std::string buffer;
  std::optional<std::int64_t> index;  // the first element concerned; negative before the buffer
  std::string message;
  std::optional<Explanation> explanation;
  std::vector<Location> locations;
  std::string field;        // of the element at `index`, in a record
  std::optional<Api> side;  // whose code it is about
  std::uint64_t count = 1;  // how often the simulator saw it happen
  // A race that the compiler's choice of an instruction makes, as ld.global.nc for __restrict__.
  bool is_of_compiled_code = false;
  bool is_known = false;       // --baseline has it
  bool is_of_outputs = false;  // Its locations only say where a difference of outputs began.

  // Whether one of the simulator's detectors saw it, rather than a comparison of outputs.
  [[nodiscard]] bool was_detected() const { return !locations.empty() && !is_of_outputs; }
};

// Whether two findings, perhaps of different runs, are about one fault.
bool is_same_fault(const Finding& a, const Finding& b);
bool has_fault(std::span<const Finding> findings, const Finding& fault);

// An output that is held to a rule other than bit for bit, and how much of that room it used.
struct LooseRule {
  std::string buffer;
  std::string rule;
  std::string reason;
  double worst_difference = 0;  // between the sides, or a side and the reference
};

}  // namespace lanewise
