#include "course/exercises/exercise.hpp"

#include <numeric>
#include <set>

namespace lanewise {

Param device_param(std::string name, SizeDefaults defaults, i64 min, i64 max) {
  return {std::move(name),
          [=](const Device& device) {
            return std::vector<Value>{device.is_cpu() ? defaults.cpu : defaults.gpu};
          },
          min, max};
}

std::vector<Settings> edge_sizes(const std::string& param, i64 block) {
  std::vector<Settings> edges;
  for (const i64 size : std::set<i64>{0, 1, 31, 32, 33, block - 1, block, block + 1, 10007}) {
    edges.push_back({{param, size}});
  }
  return edges;
}

std::vector<Settings> edge_shapes(const std::string& first, const std::string& second, i64 tile) {
  const std::set<std::pair<i64, i64>> shapes{
      {0, 0},   {0, 5},    {5, 0},       {1, 1},
      {31, 33}, {32, 32},  {33, 31},     {tile - 1, tile + 1},
      {1, 257}, {211, 97}, {tile, tile}, {tile + 1, tile - 1}};
  std::vector<Settings> edges;
  edges.reserve(shapes.size());
  for (const auto& [a, b] : shapes) edges.push_back({{first, a}, {second, b}});
  return edges;
}

std::vector<Settings> crossed(const std::vector<Settings>& edges, const std::string& param,
                              const std::vector<Value>& values) {
  std::vector<Settings> product;
  for (const auto& edge : edges) {
    for (const auto& value : values) product.emplace_back(edge).push_back({param, value});
  }
  return product;
}

void expect_grid(PlanBuilder& plan, Dim3 grid) {
  const auto reported = plan.output<u32>("grid", 2);
  reported[0] = static_cast<u32>(grid.x);
  reported[1] = static_cast<u32>(grid.y);
}

FileInput flat_input(std::string buffer, ElementType type) {
  return {std::move(buffer), type, [](const Shape& shape) -> Settings {
            const auto count = std::reduce(shape.begin(), shape.end(), u64{1}, std::multiplies{});
            return {{"n", static_cast<i64>(count)}};
          }};
}

}  // namespace lanewise
