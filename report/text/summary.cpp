#include "report/text/summary.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "common/text.hpp"
#include "report/text/findings.hpp"

namespace lanewise {
namespace {

using Cell = Table::Cell;
constexpr auto kRight = Table::Align::right;

std::string format_interval(const Interval& ratio) {
  return fmt::format("{:.3f} ({:.3f}-{:.3f}){}", ratio.value, ratio.low, ratio.high,
                     ratio.holds(1) ? " no difference" : "");
}

// A single pass has the whole time, which is in the row already.
std::string format_passes(const SideResult& side, Api api) {
  if (side.passes.size() < 2) return "";
  std::vector<std::string> parts;
  parts.reserve(side.passes.size());
  for (const PassTime& time : side.passes) {
    parts.push_back(
        fmt::format("pass {} ({}) {}", time.pass, time.name, format_time(time.median_us)));
  }
  return fmt::format("{}: {}", title(api), join(parts));
}

std::string format_forms(const FormTrial& forms, Api api) {
  if (forms.fastest.empty()) return "";
  std::vector<std::string> parts;
  parts.reserve(forms.times_us.size());
  for (const auto& [form, time] : forms.times_us) parts.push_back(form + ' ' + format_time(time));
  return fmt::format("{} ran {}, after a trial of {}", title(api), forms.fastest, join(parts));
}

std::string format_baseline(const BaselineResult& baseline) {
  if (!baseline.time) return "baseline " + baseline.name;
  const std::string& form = baseline.forms.fastest;
  std::string text = baseline.name + (form.empty() ? "" : " (" + form + ")") + ' ' +
                     format_time(baseline.time->median_us);
  for (const Api api : kApis) {
    if (!baseline.speedup[api]) continue;
    text +=
        fmt::format("; {}'s speed over it {}", title(api), format_interval(*baseline.speedup[api]));
  }
  return text;
}

Cell time_cell(const std::optional<SideResult>& side) {
  if (!side || !side->time) return {};
  return {(side->launch_bound ? "*" : "") + format_time(side->time->median_us)};
}

Cell bandwidth_cell(const std::optional<SideResult>& side) {
  if (!side || !side->gb_per_s || !side->bandwidth_share) return {};
  return {
      fmt::format("{} {:3.0f}%", format_bandwidth(*side->gb_per_s), 100 * *side->bandwidth_share)};
}

// Said once for a variant, on its first row.
Cell edge_count(const Result& result, std::span<const Result> all) {
  const auto same_variant = [&](const Result& other) { return other.what() == result.what(); };
  if (&*std::ranges::find_if(all, same_variant) != &result) return {};
  std::size_t edges = 0;
  std::size_t passed = 0;
  for (const Result& other : all) {
    if (!other.edge || !same_variant(other)) continue;
    ++edges;
    if (is_folded(other)) ++passed;
  }
  return edges == 0 ? Cell{} : Cell{fmt::format("{} of {} pass", passed, edges)};
}

Table::Row side_row(const System& system, Api api) {
  const Device& device = *system.devices[api];
  Table::Row row{{{std::string(title(api))}, {device.driver}, {}, {}, {}}};
  if (const auto& empty = system.empty_launch_us[api]) row.cells[2] = {format_time(*empty)};
  if (const auto& copy = system.copy_gb_per_s[api]) row.cells[3] = {format_bandwidth(*copy)};
  if (const auto& self = system.self_ratio[api]) {
    row.cells[4] = {fmt::format("{:.3f}", *self)};
    if (!device.is_cpu() && self_error(system, api) > kSelfTolerance) {
      row.remarks.push_back(
          {"A kernel differs from itself by over 1%, so trust no ratio closer than "
           "that. Is another program using the GPU?",
           Tone::warning});
    }
  }
  return row;
}

bool has_only_known_findings(const Result& result) {
  return !result.has_failed() &&
         (result.status == Status::mismatch ||
          (result.simulated && result.simulated->status == Status::mismatch) ||
          (result.portability && !result.portability->findings.empty()));
}

std::string counted(const std::map<Status, std::size_t>& counts) {
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [status, count] : counts)
    parts.push_back(fmt::format("{} {}", count, to_string(status)));
  return join(parts);
}

std::string describe_simulated_tally(std::span<const Result> results, const Style& style) {
  std::map<Status, std::size_t> counts;
  for (const Result& result : results) {
    if (result.simulated) ++counts[result.simulated->status];
  }
  if (counts.empty()) return "";
  const bool has_pairs =
      !std::ranges::all_of(results, [](const Result& result) { return result.pair.empty(); });
  const bool any_one_sided = std::ranges::count(results, Status::one_sided, &Result::status) > 0;
  return (any_one_sided
              ? style.paragraph(
                    Tone::dim,
                    "one-sided: only one side ran on a device, and it gave the expected result", 0)
              : "") +
         style.paragraph(
             Tone::heading,
             (has_pairs ? "Simulated: " : "Kernel against shader, simulated at 32 lanes: ") +
                 counted(counts),
             0);
}

}  // namespace

std::string format_facts(const Facts& facts) {
  std::string text;
  std::string_view previous;
  for (const Fact& fact : facts) {
    text += fact.name == previous ? "," : (text.empty() ? "" : "; ") + fact.name;
    if (fact.api) text += fmt::format(" {}", title(*fact.api));
    text += " " + to_string(fact);
    previous = fact.name;
  }
  return text;
}

std::string format_time(double microseconds, std::string_view unit) {
  if (microseconds >= 1e4) return fmt::format("{:.1f} ms", microseconds / 1000);
  return fmt::format("{:.{}f} {}", microseconds, microseconds >= 100 ? 1 : 2, unit);
}

std::string format_bandwidth(double gb_per_s) {
  return fmt::format("{:.{}f}", gb_per_s, gb_per_s >= 100 ? 0 : 1);
}

Tone tone_of(Status status) {
  if (status == Status::mismatch || status == Status::error) return Tone::bad;
  return status == Status::skipped || status == Status::unchecked || status == Status::undecided
             ? Tone::warning
             : Tone::good;
}

std::string verdict_of(const Result& result) {
  std::string text(to_string(result.status));
  if (result.simulated) text += fmt::format(", simulated {}", to_string(result.simulated->status));
  if (result.portability) text += ", " + portability_word(*result.portability).text;
  return text;
}

bool is_folded(const Result& result) {
  return result.edge && tone_of(result.status) == Tone::good &&
         (!result.simulated || tone_of(result.simulated->status) == Tone::good) &&
         (!result.portability || result.portability->portable == true);
}

Lines describe_case(const Result& result) {
  Lines lines{{result.reason, tone_of(result.status)}};
  const auto add = [&](const Lines& more) { lines.insert(lines.end(), more.begin(), more.end()); };
  add(describe_findings(result.findings, result.status == Status::shown ? Tone::plain : Tone::bad));
  for (const Api api : kApis) {
    if (!result.sides[api]) continue;
    add(describe_printed(api, result.sides[api]->recording.printed));
    lines.push_back({format_forms(result.sides[api]->forms, api), Tone::dim});
    lines.push_back({format_passes(*result.sides[api], api), Tone::dim});
  }
  std::vector<Finding> known = result.findings;
  const bool has_simulated_facts = result.simulated && !result.simulated->facts.empty();
  lines.push_back({has_simulated_facts
                       ? "simulated at 32 lanes: " + format_facts(result.simulated->facts)
                       : format_facts(result.facts),
                   Tone::dim});
  if (result.simulated) {
    add(describe_simulated(*result.simulated, known));
    std::ranges::copy(result.simulated->findings, std::back_inserter(known));
  }
  if (result.baseline) lines.push_back({format_baseline(*result.baseline), Tone::dim});
  if (result.differences && result.differences->empty())
    lines.push_back({"no difference was measured that could explain this ratio", Tone::plain});
  for (const std::string& difference : result.differences.value_or(std::vector<std::string>()))
    lines.push_back({"could explain the ratio: " + difference, Tone::plain});
  for (const std::string& disturbance : result.disturbances)
    lines.push_back({"while this was timed, " + disturbance, Tone::warning});
  for (const LooseRule& rule : result.rules) {
    std::string text = fmt::format("{}: {}, since {}", rule.buffer, rule.rule, rule.reason);
    if (rule.worst_difference > 0)
      text += fmt::format("; worst difference {:.4g}", rule.worst_difference);
    lines.push_back({text, Tone::dim});
  }
  if (result.portability) add(describe_portability(*result.portability, known));
  add(describe_follow_up(result));
  return lines;
}

std::string tally(std::span<const Result> results) {
  std::map<Status, std::size_t> counts;
  for (const Result& result : results) ++counts[result.status];
  std::string text =
      plural(results.size(), "case") + (counts.empty() ? "" : ": " + counted(counts));
  std::map<std::string, std::size_t> verdicts;
  for (const Result& result : results) {
    if (result.portability) ++verdicts[portability_word(*result.portability).text];
  }
  const auto known = std::ranges::count_if(results, has_only_known_findings);
  if (known > 0) text += fmt::format("; {} with known findings alone", known);
  for (const auto& [word, count] : verdicts) text += fmt::format("; {} {}", count, word);
  return text;
}

std::string label(const Result& result, std::span<const Result> all) {
  std::string text = result.what();
  for (const Setting& setting : result.params) {
    const bool tells_apart = std::ranges::any_of(all, [&](const Result& other) {
      return !other.edge && other.what() == result.what() &&
             std::ranges::count(other.params, setting) == 0;
    });
    if (tells_apart) text += " " + to_string(Settings{setting});
  }
  return text;
}

std::string describe_system(const System& system, const Style& style) {
  const Device device = system.planning_device();
  const bool timed = system.bandwidth_limit().has_value();
  std::string heading = fmt::format("{}, {} lanes", device.name, device.subgroup_size);
  if (system.simulated) {
    const bool is_one_width = !system.devices.vulkan || device.subgroup_sizes.size() > 7;
    heading = fmt::format("Simulated on the CPU, at {} lanes; there are no times",
                          is_one_width ? std::to_string(device.subgroup_size)
                                       : fmt::format("{}", fmt::join(device.subgroup_sizes, ", ")));
  }
  if (timed && !device.is_cpu())
    heading += system.cache_flushed ? ", L2 flushed before each sample" : ", warm cache";
  std::string text = style.paragraph(Tone::heading, heading, 0);
  if (system.robust_buffers)
    text += style.paragraph(Tone::warning, "Vulkan's robust buffer access is on.", 0);
  if (system.host_visible)
    text += style.paragraph(Tone::warning, "Vulkan's buffers are in host-visible memory.", 0);

  Table sides({{"API"},
               {"driver"},
               {"empty launch", kRight},
               {"copy GB/s", kRight},
               {"self ratio", kRight}});
  for (const Api api : kApis) {
    if (system.devices[api]) sides.add(side_row(system, api));
  }
  text += sides.render(style);
  for (const Api api : kApis) {
    if (!system.not_run[api]) continue;
    text += style.paragraph(Tone::warning,
                            fmt::format("{} did not run: {}", title(api), *system.not_run[api]), 0);
  }
  if (timed && device.is_cpu()) {
    text += style.paragraph(Tone::warning,
                            "These are times of a CPU driver, and say nothing about any GPU.", 0);
  }
  return text;
}

std::string describe_results(const Report& report, const Style& style) {
  const bool on_cpu = report.system.planning_device().is_cpu();
  Table table({{"exercise"},
               {report.system.simulated ? "simulated verdict" : "verdict"},
               {"simulated"},
               {"portability"},
               {"edge cases"},
               {"CUDA", kRight},
               {on_cpu ? "Vulkan (CPU)" : "Vulkan", kRight},
               {"CUDA GB/s", kRight},
               {"Vulkan GB/s", kRight},
               {"Vulkan/CUDA (95%)"}});
  bool any_launch_bound = false;
  bool any_bandwidth = false;
  for (const Result& result : report.results) {
    if (is_folded(result)) continue;
    table.add({{{label(result, report.results)},
                {std::string(to_string(result.status)), tone_of(result.status)},
                result.simulated ? Cell{std::string(to_string(result.simulated->status)),
                                        tone_of(result.simulated->status)}
                                 : Cell{},
                result.portability ? portability_word(*result.portability) : Cell{},
                edge_count(result, report.results),
                time_cell(result.sides.cuda),
                time_cell(result.sides.vulkan),
                bandwidth_cell(result.sides.cuda),
                bandwidth_cell(result.sides.vulkan),
                {result.ratio ? format_interval(*result.ratio) : ""}},
               describe_case(result)});
    for (const Api api : kApis) {
      any_launch_bound = any_launch_bound || (result.sides[api] && result.sides[api]->launch_bound);
      any_bandwidth = any_bandwidth || (result.sides[api] && result.sides[api]->bandwidth_share);
    }
  }

  std::string text = table.render(style) + '\n';
  if (any_launch_bound)
    text +=
        style.paragraph(Tone::dim, "* launch-bound: under twice the time of an empty launch", 0);
  if (any_bandwidth)
    text += style.paragraph(Tone::dim, "% is the share of the measured copy bandwidth", 0);
  const auto uncompiled = std::ranges::find_if(report.results, [](const Result& result) {
    return result.pair.empty() && result.kernel_check && !result.kernel_check->compiled;
  });
  if (uncompiled != report.results.end()) {
    text += style.paragraph(Tone::warning,
                            "Kernels were not simulated: " + uncompiled->kernel_check->reason, 0);
  }
  text += describe_simulated_tally(report.results, style);
  if (report.interrupted)
    text += style.paragraph(Tone::bad, "The run was interrupted. These cases had finished.", 0);
  return text + style.paragraph(
                    Tone::heading,
                    tally(report.results) + (report.system.simulated ? " (simulated)" : ""), 0);
}

}  // namespace lanewise
