#include "common/exercises/primitives.hpp"

#include <limits>

namespace lanewise {
namespace {

// In the order of WordSource::Kind.
const std::vector<Value>& distributions() {
  static const std::vector<Value> names{"uniform", "all-equal", "sorted", "low-entropy"};
  return names;
}

}  // namespace

std::vector<Param> primitive_params() {
  return {size_param("n", {.gpu = 1 << 28, .cpu = 1 << 22}),
          choice_param("distribution", {"uniform"}, distributions())};
}

WordSource::WordSource(const std::string& distribution, std::size_t n)
    : kind_(static_cast<Kind>(std::ranges::find(distributions(), Value(distribution)) -
                              distributions().begin())),
      step_(std::numeric_limits<u64>::max() / std::max<u64>(n, 1)) {}

u32 WordSource::low_entropy(Draw draw) {
  const u64 bits = draw.bits & RandomStream(draw.bits, "")[0].bits;
  return static_cast<u32>(bits & (bits >> 32));
}

std::vector<Settings> primitive_edges(i64 tile) {
  std::vector<Settings> edges = edge_sizes("n", tile);
  std::ranges::move(crossed({{{"n", 100003}}}, "distribution", distributions()),
                    std::back_inserter(edges));
  return edges;
}

}  // namespace lanewise
