#pragma once

// A lesson in portability: one correct kernel, and a naive and a portable port of it. The sources
// are in the folders `pitfalls` of cuda/kernels and shaders, and the text is in docs/lessons.md.

#include <functional>
#include <string>
#include <vector>

#include "course/exercises/exercise.hpp"

namespace lanewise::pitfalls {

// The sources stand alone and have no bounds guards, so that they are short to read and to repair.
// So a lesson has one size, and its outputs are the same at every width.
constexpr u32 kWarp = 32;
constexpr u32 kBlock = 128;
constexpr u32 kBlocks = 8;
constexpr u32 kCount = kBlocks * kBlock;

// Launches a lesson's kernel against one of its two shaders.
struct Port {
  std::string file;
  bool naive = false;

  Pass& launch(PlanBuilder& plan, const std::string& kernel, Dim3 grid, Dim3 block,
               const std::vector<Argument>& args) const;
};

struct Pitfall {
  std::string name;
  std::string summary;
  std::function<void(PlanBuilder&, const Port&)> plan;
};

std::vector<Pitfall> of_lanes();
std::vector<Pitfall> of_memory();
std::vector<Pitfall> of_numbers();

// `pitfall-NAME`, with the variants `naive` and `portable`.
Exercise exercise_of(const Pitfall& pitfall);

// An output that holds `first` in every element before the run. The caller writes the reference.
std::span<u32> accumulator(PlanBuilder& plan, const std::string& name, std::size_t count,
                           u32 first);

}  // namespace lanewise::pitfalls
