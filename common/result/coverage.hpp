#pragma once

// How much of a user's code, and of its outputs, the simulator has seen at work.

#include <map>
#include <span>
#include <string>
#include <vector>

#include "common/data/element.hpp"
#include "common/device.hpp"

namespace lanewise {

// A part of a line that runs as a whole. `if (c) a(); else b();` has three.
struct LinePart {
  u32 line = 0;
  u32 number = 0;        // the same in every copy that inlining or unrolling makes
  bool is_jump = false;  // It only goes elsewhere, as `return;` does.

  auto operator<=>(const LinePart&) const = default;  // NOLINT(modernize-use-nullptr)
};

// A line has run once all its parts have. Jumps count only on a line that has nothing else.
enum class LineState { never_ran, partly_ran, ran };

struct FileCoverage {
  std::string file;
  std::string source;              // empty if it is not known, or is too long to keep
  std::map<LinePart, bool> parts;  // whether each ran

  // Of the lines that have code.
  [[nodiscard]] std::map<u32, LineState> lines() const;
};

using LineCoverage = std::vector<FileCoverage>;

// What ran in either has run.
void merge_lines(LineCoverage& into, const LineCoverage& more);

struct LineTally {
  u64 lines = 0;
  u64 ran = 0;
};

LineTally tally_lines(std::span<const FileCoverage> files);

struct OutputWritten {
  std::string buffer;
  Api side = Api::cuda;
  u64 elements = 0;
  u64 written = 0;
};

// Blocks are summed over the launches of one side: the one of which least was run. They and the
// outputs are the case's own, and the lines are those of all its runs.
struct Coverage {
  u64 blocks = 0;
  u64 blocks_run = 0;
  u64 blocks_run_as_written = 0;  // of the kernel, compiled with no optimiser
  PerApi<bool> sides;
  LineCoverage files;
  std::vector<OutputWritten> outputs;
};

}  // namespace lanewise
