#include "common/result/results_file.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "common/io/files.hpp"
#include "common/result/json_fields.hpp"

namespace lanewise {
namespace {

constexpr std::size_t kMaxBytes = std::size_t{256} << 20;
constexpr int kMaxDepth = 32;     // Real results go 9 deep, and copying JSON recurses.
constexpr double kAbsurd = 1e15;  // As a time, 31 years.

[[noreturn]] void refuse(const std::string& where, std::string_view problem) {
  BadField bad(problem);
  bad.where = where;
  throw std::move(bad);
}

// The library's message without its code, or the text that it read, which may be the whole file.
std::string cause_of(const Json::exception& error) {
  std::string_view text = error.what();
  text.remove_prefix(text.find("] ") + 2);
  return fmt::format("{:.200}", text.substr(0, text.find("; last read")));
}

Json parse(const std::string& text) {
  return Json::parse(text, [](int depth, Json::parse_event_t, const Json&) {
    if (depth > kMaxDepth) refuse("it", "is nested too deeply");
    return true;
  });
}

void require_schema(const Json& json, const std::string& path) {
  if (!json.contains("schema")) {
    throw InputError(
        "{} has no \"schema\", so it is not lanewise's results; `lanewise run --json "
        "FILE` writes those",
        path);
  }
  if (json.at("schema") != kResultsSchema) {
    throw InputError(
        "{} has schema {:.40}, and this lanewise reads schema {}; use the version "
        "that wrote it",
        path, json.at("schema").dump(), kResultsSchema);
  }
}

void require_keys(const Json& json, const std::string& where,
                  std::initializer_list<const char*> keys) {
  for (const char* name : keys) {
    if (!json.contains(name)) refuse(where + "/" + name, "is missing");
  }
}

void require_measure(std::optional<double> value, const std::string& where) {
  if (value && !(*value >= 0 && *value < kAbsurd))
    refuse(where, fmt::format("cannot be {}", *value));
}

void require_sound(const std::optional<Summary>& time, const std::string& where) {
  if (!time) return;
  require_measure(time->median_us, where + "/median_us");
  require_measure(time->min_us, where + "/min_us");
  require_measure(time->iqr_us, where + "/iqr_us");
  if (time->median_us > 0 && time->median_us < 1 / kAbsurd)
    refuse(where + "/median_us", "is too small to be a time");
}

void require_sound(const std::optional<Interval>& ratio, const std::string& where) {
  if (ratio && !(1 / kAbsurd < ratio->low && ratio->holds(ratio->value) && ratio->high < kAbsurd))
    refuse(where, "must have 0 < low <= value <= high");
}

void require_sound(const Result& result, const std::string& where) {
  for (const Api api : kApis) {
    if (result.baseline)
      require_sound(result.baseline->speedup[api],
                    fmt::format("{}/baseline/speedup/{}", where, key(api)));
    if (!result.sides[api]) continue;
    const SideResult& side = *result.sides[api];
    const std::string at = fmt::format("{}/{}", where, key(api));
    require_sound(side.time, at);
    require_measure(side.gb_per_s, at + "/gb_per_s");
    require_measure(side.bandwidth_share, at + "/bandwidth_share");
    for (const PassTime& pass : side.passes) require_measure(pass.median_us, at + "/passes");
  }
  require_sound(result.ratio, where + "/ratio");
  if (result.baseline) require_sound(result.baseline->time, where + "/baseline");
  if (result.status == Status::identical && !result.findings.empty())
    refuse(where, "cannot both be identical and have findings");
}

void require_sound(const System& system) {
  if (!system.devices.cuda && !system.devices.vulkan) refuse("/system", "names no device");
  for (const Api api : kApis) {
    const std::string side(key(api));
    require_measure(system.self_ratio[api], "/system/self_ratio/" + side);
    require_measure(system.empty_launch_us[api], "/system/empty_launch_us/" + side);
    require_measure(system.copy_gb_per_s[api], "/system/copy_gb_per_s/" + side);
  }
}

Report sound_report(const Json& json) {
  require_keys(json, "", {"system", "results"});
  Report report = decode_report(json);
  require_sound(report.system);
  for (std::size_t i = 0; i < report.results.size(); ++i) {
    const std::string where = fmt::format("/results/{}", i);
    require_keys(json.at("results").at(i), where, {"exercise", "variant", "status"});
    require_sound(report.results[i], where);
  }
  return report;
}

}  // namespace

ResultsFile read_results(const std::string& path) {
  const std::string text = read_text_file(path, kMaxBytes);
  std::string damage;
  try {
    const Json json = parse(text);
    require_schema(json, path);
    return {path, sound_report(json)};
  } catch (const BadField& bad) {
    damage = fmt::format("{} {}", bad.where, bad.what());
  } catch (const Json::exception& error) {
    damage = cause_of(error);
  }
  throw InputError("{} is damaged: {}; write it again with `lanewise run --json`", path, damage);
}

std::vector<std::string> case_keys(const Report& report) {
  std::map<std::string, std::set<std::string>> paths;
  for (const Result& result : report.results) paths[result.name()].insert(result.pair);

  std::map<std::string, std::size_t> repeats;
  std::vector<std::string> keys;
  for (const Result& result : report.results) {
    Settings params = result.params;
    std::ranges::sort(params, {}, &Setting::name);
    // A pair's path changes with the checkout, so it counts only where pairs share a name.
    const bool needs_path = paths[result.name()].size() > 1;
    const std::string text =
        fmt::format("{} {}", needs_path ? result.what() : result.name(), encode(params).dump());
    keys.push_back(fmt::format("{} {}", text, repeats[text]++));
  }
  return keys;
}

bool has_failed(const Result& result) {
  const auto& verdict = result.portability;
  return result.has_failed() || result.status == Status::error ||
         (verdict && verdict->error_code != ExitCode::passed);
}

bool is_same_device(const Device& one, const Device& other) {
  return one.uuid == other.uuid && one.name == other.name &&
         one.subgroup_size == other.subgroup_size;
}

std::vector<std::string> conditions(const System& system) {
  std::vector<std::string> flags;
  if (system.bandwidth_limit() && !system.cache_flushed && !system.planning_device().is_cpu())
    flags.emplace_back("warm cache");
  if (system.robust_buffers) flags.emplace_back("robust buffers");
  if (system.host_visible) flags.emplace_back("host-visible memory");
  return flags;
}

}  // namespace lanewise
