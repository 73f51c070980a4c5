#include "common/check/explain.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace lanewise {
namespace {

constexpr std::size_t kElementsShown = 4;
constexpr std::size_t kWarpsShown = 4;

WrongElement describe_element(const Discrepancy& found, std::span<const Version> versions,
                              std::size_t i) {
  const Scalar part = found.wrong_part ? *found.wrong_part(i) : Scalar{found.type, found.type.size};
  const u64 index = found.actual.index_of(i, found.type.size);
  WrongElement element{.index = index, .field = part.name};
  if (found.image != nullptr) element.texel = found.image->place_of(index);
  for (const Version& version : versions) {
    const auto bytes = version.values.element(index, found.type.size);
    if (bytes.empty()) continue;
    const bool unwritten = version.is_unwritten && version.is_unwritten(index);
    element.values.push_back(
        {version.name, unwritten ? "unwritten" : part.in(bytes, 0).to_string()});
  }
  if (part.type.is_float() && found.standard.data()) {
    const Element actual = part.in(*found.actual.data(), i);
    const Element standard = part.in(*found.standard.data(), i);
    if (std::isfinite(actual.value() - standard.value()))
      element.ulp = ulp_distance(actual, standard);
  }
  if (found.threads) element.block = found.threads->block(index);
  if (found.threads && found.threads->has_lanes()) {
    element.warp = found.threads->warp(index);
    element.lane = found.threads->lane(index);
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

Discrepancy discrepancy_of(const Buffer& buffer, const Excerpt& actual, const Excerpt& standard,
                           const ElementFilter& ignored) {
  const ElementType type = buffer.type;
  Discrepancy found{type, {}, actual.shared_with(standard), standard.shared_with(actual)};
  const std::span<const std::byte> ours = *found.actual.data();
  const std::span<const std::byte> theirs = *found.standard.data();
  found.wrong.resize(std::min(ours.size(), theirs.size()) / type.size);
  if (buffer.image) found.image = &*buffer.image;
  if (type.record != nullptr) {
    found.wrong_part = [=, rule = buffer.rule](std::size_t i) {
      return first_wrong(rule, *type.record, ours, theirs, i);
    };
  }
  for (std::size_t i = 0; i < found.wrong.size(); ++i) {
    const bool agrees = found.wrong_part ? found.wrong_part(i) == nullptr
                                         : agree(buffer.rule, Element::at(type, ours, i),
                                                 Element::at(type, theirs, i));
    found.wrong[i] = !agrees && !(ignored && ignored(found.actual.index_of(i, type.size)));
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
  if (found.threads && found.threads->has_lanes() && !found.actual.is_sample()) {
    explanation.picture = draw_lanes(found, *found.threads);
  }
  return explanation;
}

std::vector<std::string> beside_expected(const Discrepancy& found, const Buffer& buffer,
                                         const Version& actual) {
  constexpr std::size_t kMostRows = 8;
  const std::size_t columns = buffer.shown_columns;
  const std::size_t count = std::min(found.wrong.size(), buffer.expected->size() / found.type.size);
  const auto brief = [&](const Element& element) {
    return found.type.is_float() ? fmt::format("{:.5g}", static_cast<double>(element.value()))
                                 : element.to_string();
  };
  std::map<std::size_t, std::vector<std::pair<std::string, std::string>>> rows;
  std::size_t width = 0;
  for (std::size_t i = 0; i < count && rows.size() < kMostRows; ++i) {
    const std::size_t first = i - i % columns;
    if (!found.wrong[i] || rows.contains(first)) continue;
    for (std::size_t at = first; at < std::min(first + columns, count); ++at) {
      const bool is_unwritten = actual.is_unwritten && actual.is_unwritten(at);
      const Element got = Element::at(found.type, *actual.values.data(), at);
      const Element wanted = Element::at(found.type, *buffer.expected, at);
      const auto& [own, right] = rows[first].emplace_back(
          is_unwritten ? "-" : (agree(buffer.rule, got, wanted) ? "" : "*") + brief(got),
          brief(wanted));
      width = std::max({width, own.size() + 1, right.size() + 1});
    }
  }
  const auto label = [&](std::size_t i) { return fmt::format("{}[{}]", buffer.name, i); };
  const std::size_t side = width * std::min(columns, count);
  std::vector<std::string> lines;
  const auto add = [&](const std::string& start, const std::string& own, const std::string& right) {
    lines.push_back(fmt::format("{:{}}{:{}}  |{}", start, label(count).size(), own, side, right));
  };
  add("", fmt::format("{:>{}}", "yours", side), fmt::format("{:>{}}", "expected", side));
  for (const auto& [first, cells] : rows) {
    std::string own;
    std::string right;
    for (const auto& cell : cells) {
      own += fmt::format("{:>{}}", cell.first, width);
      right += fmt::format("{:>{}}", cell.second, width);
    }
    add(label(first), own, right);
  }
  lines.emplace_back("* is wrong, and - was never written");
  return lines;
}

}  // namespace lanewise
