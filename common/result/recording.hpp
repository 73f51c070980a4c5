// What the simulator can show of a run, beside its faults.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/plan/cost.hpp"

namespace lanewise {

struct SourceLine {
  std::string file;
  std::uint32_t line = 0;
  std::string source;
};

// What one line cost, over all warps. A request is one warp's load, store or atomic.
struct LineCounts : SourceLine {
  std::uint64_t instructions = 0;  // the simulator's own, which are close to PTX's
  double active_share = 0;         // of the lanes of the warps that ran it
  std::uint64_t buffer_requests = 0;
  std::uint64_t sectors = 0;  // of 32 bytes, that those touched
  std::uint64_t shared_requests = 0;
  std::uint64_t bank_conflicts = 0;  // further turns that those needed
};

// What a line gave to a variable, or moved from or to memory. A lane that took no part has "".
struct TracedValue {
  std::string name;
  std::vector<std::string> lanes;
  std::vector<std::string> places;  // for memory, the element that each lane reached: "x[3]"
  bool is_read = false;
};

// The first elements of an array in shared memory. One that is unset is "".
struct SharedArray {
  std::string name;
  std::vector<std::string> values;
};

// One warp's visit to a line.
struct TraceStep : SourceLine {
  std::size_t launch = 0;  // from 1
  std::string lanes;       // '#' for each that ran it, '.' for each that did not
  std::vector<std::string> stores;
  std::vector<std::uint64_t> rounds;  // from 1, of each loop that it is in, the outermost first
  std::vector<TracedValue> values;
  std::vector<SharedArray> shared;  // afterwards; empty if that is as the step before left it
};

struct TracedFile {
  std::string name;
  std::string text;
};

struct Recording {
  std::vector<std::string> printed;
  std::vector<LineCounts> lines;
  std::vector<TraceStep> trace;
  std::vector<TracedFile> traced_files;
  Costs cost;  // the most of any launch
};

enum class LastRound { whole, its_end };

// Of each loop, keeps the first `kept` rounds, any that reaches a new line, and the last.
void fold_loops(std::vector<TraceStep>& steps, std::uint64_t kept,
                LastRound last = LastRound::whole);

}  // namespace lanewise
