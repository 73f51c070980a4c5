// One row for each case of each file, with the same columns whatever the results hold.

#include "common/lists.hpp"
#include "common/text.hpp"
#include "report/page/formats.hpp"
#include "report/page/readings.hpp"
#include "report/text/escape.hpp"
#include "report/text/findings.hpp"

namespace lanewise::page {
namespace {

struct Record {
  std::vector<std::string> names;
  std::vector<std::string> fields;

  void text(const std::string& name, std::string_view value) {
    names.push_back(name);
    fields.push_back(csv_escaped(value));
  }

  void number(const std::string& name, std::optional<double> value) {
    names.push_back(name);
    fields.push_back(value ? fmt::format("{}", *value) : "");
  }

  void flag(const std::string& name, std::optional<bool> value) {
    names.push_back(name);
    fields.push_back(value ? fmt::format("{}", *value) : "");
  }

  void interval(const std::string& name, const std::optional<Interval>& value) {
    number(name, member(value, &Interval::value));
    number(name + "_low", member(value, &Interval::low));
    number(name + "_high", member(value, &Interval::high));
  }

  template <class T>
  static std::optional<double> member(const std::optional<T>& whole, double T::*part) {
    return whole ? std::optional((*whole).*part) : std::nullopt;
  }
};

std::string messages_of(const Result& result) {
  std::vector<std::string> messages;
  if (!result.reason.empty()) messages.push_back(result.reason);
  const auto add = [&](const char* lead, const std::vector<Finding>& findings) {
    for (const Finding& finding : findings)
      messages.push_back(lead + describe_findings({finding}).front().text);
  };
  add("", result.findings);
  if (result.simulated) {
    if (!result.simulated->reason.empty())
      messages.push_back("simulated: " + result.simulated->reason);
    add("simulated: ", result.simulated->findings);
  }
  if (result.portability) add("", result.portability->findings);
  return join(messages, "\n");
}

// "sum.cu:14", for each line that any finding names.
std::string locations_of(const Result& result) {
  std::vector<std::string> places;
  const auto add = [&](const std::vector<Finding>& findings) {
    for (const Finding& finding : findings) {
      for (const Location& at : finding.locations)
        add_once(places, fmt::format("{}:{}", at.file, at.line));
    }
  };
  add(result.findings);
  if (result.simulated) add(result.simulated->findings);
  if (result.portability) add(result.portability->findings);
  return join(places, "\n");
}

void add_side(Record& record, const System& system, const Result& result, Api api) {
  const std::string prefix = fmt::format("{}_", key(api));
  const SideResult side = result.sides[api].value_or(SideResult{});
  record.text(prefix + "driver", system.devices[api] ? system.devices[api]->driver : "");
  record.number(prefix + "median_us", result.median_us(api));
  record.number(prefix + "iqr_us", Record::member(side.time, &Summary::iqr_us));
  record.flag(prefix + "launch_bound", side.time ? std::optional(side.launch_bound) : std::nullopt);
  record.number(prefix + "gb_per_s", side.gb_per_s);
  record.number(prefix + "bandwidth_share", side.bandwidth_share);
  record.number(prefix + "ns_per_op", unit_cost_of(result).nanoseconds[api]);
  record.interval(prefix + "over_baseline",
                  result.baseline ? result.baseline->speedup[api] : std::nullopt);
}

Record record_of(const std::string& path, const System& system, const Result& result) {
  const Device device = system.planning_device();
  Record record;
  record.text("file", path);
  record.text("device", device.name);
  record.flag("cpu_driver", device.is_cpu() && !system.simulated);
  record.text("conditions", join(conditions(system)));
  record.text("exercise", result.exercise);
  record.text("variant", result.variant);
  record.text("pair", result.pair);
  record.text("params", to_string(result.params));
  record.flag("edge", result.edge);
  record.text("status", to_string(result.status));
  record.flag("portable", result.portability ? result.portability->portable : std::nullopt);
  record.interval("ratio", result.ratio);
  record.interval("op_ratio", unit_cost_of(result).ratio);
  for (const Api api : kApis) add_side(record, system, result, api);
  const BaselineResult baseline = result.baseline.value_or(BaselineResult{});
  record.text("baseline", baseline.name);
  record.number("baseline_median_us", Record::member(baseline.time, &Summary::median_us));
  record.text("messages", messages_of(result));
  record.flag("simulated", system.simulated);
  record.text("simulated_status", result.simulated ? to_string(result.simulated->status) : "");
  record.text("locations", locations_of(result));
  return record;
}

}  // namespace

std::string csv(std::span<const ResultsFile> files) {
  std::string text = join(record_of("", files.front().report.system, {}).names, ",") + "\r\n";
  for (const auto& [path, report] : files) {
    for (const Result& result : report.results)
      text += join(record_of(path, report.system, result).fields, ",") + "\r\n";
  }
  return text;
}

}  // namespace lanewise::page
