#pragma once

// What an exercise supplies. docs/adding-an-exercise.md walks through one.

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/run/variant.hpp"

namespace lanewise {

// What one step of a case costs, where that matters more than the case's whole time.
struct UnitCost {
  PerApi<std::optional<double>> nanoseconds;  // noise can put one below zero
  std::optional<Interval> ratio;              // Vulkan's over CUDA's, if both could be measured
  bool in_doubt = false;                      // it failed its own check, and has no figures
};

// Which part of the course and of the report an exercise belongs to.
enum class Family { exercise, operation, lesson, puzzle };

struct Exercise {
  std::string name;
  std::string summary;
  std::vector<Variant> variants;
  bool runs_by_default = true;
  Family family = Family::exercise;
  std::function<UnitCost(const Facts&)> unit_cost;  // reads it from a case's facts
};

// Every built-in exercise, in the order of the course.
std::span<const Exercise> catalog();

// A param with one default on a GPU and another on a CPU driver.
Param device_param(std::string name, SizeDefaults defaults, i64 min, i64 max);

// 0, 1, a warp and a block each with its neighbours, and a prime.
std::vector<Settings> edge_sizes(const std::string& param, i64 block);

// Empty, single, one tile and its neighbours, and non-square with prime sides.
std::vector<Settings> edge_shapes(const std::string& first, const std::string& second, i64 tile);

// Each of `edges` with each of `values`.
std::vector<Settings> crossed(const std::vector<Settings>& edges, const std::string& param,
                              const std::vector<Value>& values);

// Adds the output "grid", in which a kernel reports the x and y of the grid that it ran in.
void expect_grid(PlanBuilder& plan, Dim3 grid);

// A file of any shape, read in C order, whose element count sets the param `n`.
FileInput flat_input(std::string buffer, ElementType type);

}  // namespace lanewise
