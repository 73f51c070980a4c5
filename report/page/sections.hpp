#pragma once

// The sections of a report, in order. One with no blocks is left out.

#include "report/page/pool.hpp"

namespace lanewise::page {

Blocks answer(const Pool& pool);      // answer.cpp
Blocks ratios(const Pool& pool);      // tables.cpp
Blocks variants(const Pool& pool);    // variants.cpp
Blocks operations(const Pool& pool);  // tables.cpp
Blocks sweeps(const Pool& pool);      // sweeps.cpp
Blocks primitives(const Pool& pool);  // tables.cpp
Blocks lessons(const Pool& pool);     // teaching.cpp
Blocks failures(const Pool& pool);    // failures.cpp
Blocks lines_run(const Pool& pool);   // lines_run.cpp
Blocks sources(const Pool& pool);     // teaching.cpp
Blocks method(const Pool& pool);      // method.cpp

inline Document document_of(std::span<const ResultsFile> files) {
  const Pool pool(files);
  Document document{"CUDA warps against Vulkan subgroups",
                    {{"answer", "The answer", answer(pool)},
                     {"ratios", "Cases and ratios", ratios(pool)},
                     {"variants", "Variants", variants(pool), true},
                     {"operations", "Operations", operations(pool)},
                     {"sweeps", "Sweeps", sweeps(pool), true},
                     {"primitives", "Primitives and bandwidth", primitives(pool)},
                     {"lessons", "Lessons", lessons(pool)},
                     {"failures", "Failures and skips", failures(pool)},
                     {"coverage", "Lines that ran", lines_run(pool)},
                     {"sources", "Exercises and sources", sources(pool), true},
                     {"method", "System and method", method(pool)}}};
  std::erase_if(document.sections, [](const Section& section) { return section.blocks.empty(); });
  return document;
}

// Each finding as lines of text, and then its lane picture.
void add_findings(std::vector<Finding> findings, Tone tone, Blocks& blocks);

}  // namespace lanewise::page
