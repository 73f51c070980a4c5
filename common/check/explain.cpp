#include "common/check/explain.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace lanewise {
namespace {

constexpr std::size_t kElementsShown = 4;
constexpr std::size_t kWarpsShown = 4;

WrongElement describe_element(const Discrepancy& found, std::span<const Version> versions,
                              std::size_t i) {
  const Scalar part = found.wrong_part ? *found.wrong_part(i) : Scalar{found.type, found.type.size};
  WrongElement element{.index = i, .field = part.name};
  for (const Version& version : versions) {
    if (i >= version.bytes.size() / found.type.size) continue;
    const bool unwritten = version.is_unwritten && version.is_unwritten(i);
    element.values.push_back(
        {version.name, unwritten ? "unwritten" : part.in(version.bytes, i).to_string()});
  }
  if (part.type.is_float() && !found.standard.empty()) {
    const Element actual = part.in(found.actual, i);
    const Element standard = part.in(found.standard, i);
    if (std::isfinite(actual.value() - standard.value()))
      element.ulp = ulp_distance(actual, standard);
  }
  if (found.threads) element.block = found.threads->block(i);
  if (found.threads && found.threads->has_lanes()) {
    element.warp = found.threads->warp(i);
    element.lane = found.threads->lane(i);
  }
  return element;
}

// "block 7 warp 3  ......XX", with lane 0 first.
std::vector<std::string> draw_lanes(const Discrepancy& found, const ThreadMap& threads) {
  std::vector<std::string> labels;
  std::vector<std::string> rows;
  for (std::size_t i = 0; i < found.wrong.size() && rows.size() < kWarpsShown;) {
    labels.push_back(fmt::format("block {} warp {}", threads.block(i), threads.warp(i)));
    std::string& row = rows.emplace_back();
    do {
      row += found.wrong[i++] ? 'X' : '.';
    } while (i < found.wrong.size() && threads.lane(i) != 0);
    if (row.find('X') == std::string::npos) {
      labels.pop_back();
      rows.pop_back();
    }
  }
  std::size_t widest = 0;
  for (const std::string& label : labels) widest = std::max(widest, label.size());
  for (std::size_t r = 0; r < rows.size(); ++r) {
    rows[r] = fmt::format("{:{}}  {}", labels[r], widest, rows[r]);
  }
  return rows;
}

}  // namespace

std::optional<ThreadMap> thread_map(const Plan& plan, Api api, const Buffer& buffer, u32 width) {
  for (std::size_t p = plan.passes.size(); p-- > 0;) {
    const auto& launch = plan.passes[p][api];
    if (!launch) continue;
    for (const Argument& argument : flattened(launch->args)) {
      const auto* pointer = std::get_if<Pointer>(&argument.value);
      if (pointer == nullptr || pointer->buffer != buffer.name) continue;
      const u64 blocks = launch->grid.x;
      const u64 threads = launch->block.x;
      if (pointer->offset != 0 || blocks != launch->grid.volume()) return std::nullopt;
      if (buffer.count == blocks) return ThreadMap{};
      if (threads != launch->block.volume() || ceil_div(buffer.count, threads) != blocks) {
        return std::nullopt;
      }
      return ThreadMap{threads, launch->shader.subgroup_size.value_or(width)};
    }
  }
  return std::nullopt;
}

Discrepancy discrepancy_of(const Buffer& buffer, std::span<const std::byte> actual,
                           std::span<const std::byte> standard, const ElementFilter& ignored) {
  const ElementType type = buffer.type;
  Discrepancy found{type, std::vector<bool>(std::min(actual.size(), standard.size()) / type.size),
                    actual, standard};
  if (type.record != nullptr) {
    found.wrong_part = [=, rule = buffer.rule](std::size_t i) {
      return first_wrong(rule, *type.record, actual, standard, i);
    };
  }
  for (std::size_t i = 0; i < found.wrong.size(); ++i) {
    const bool agrees = found.wrong_part ? found.wrong_part(i) == nullptr
                                         : agree(buffer.rule, Element::at(type, actual, i),
                                                 Element::at(type, standard, i));
    found.wrong[i] = !agrees && !(ignored && ignored(i));
  }
  return found;
}

Explanation explain(const Discrepancy& found, std::span<const Version> versions) {
  Explanation explanation{.patterns = find_patterns(found)};
  for (std::size_t i = 0; i < found.wrong.size(); ++i) {
    if (found.wrong[i] && explanation.wrong++ < kElementsShown) {
      explanation.elements.push_back(describe_element(found, versions, i));
    }
  }
  if (found.threads && found.threads->has_lanes()) {
    explanation.picture = draw_lanes(found, *found.threads);
  }
  return explanation;
}

}  // namespace lanewise
