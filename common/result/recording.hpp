// What the simulator can show of a run, beside its faults.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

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

// One warp's visit to a line.
struct TraceStep : SourceLine {
  std::size_t launch = 0;  // from 1
  std::string lanes;       // '#' for each that ran it, '.' for each that did not
  std::vector<std::string> stores;
};

struct Recording {
  std::vector<std::string> printed;
  std::vector<LineCounts> lines;
  std::vector<TraceStep> trace;
};

}  // namespace lanewise
