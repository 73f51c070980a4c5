#include "verify/portability/calls.hpp"

#include "common/worker/messages.hpp"
#include "verify/variations/simulate_case.hpp"

namespace lanewise {

template <>
struct Codec<std::map<std::string, Excerpt>> {
  static Json write(const std::map<std::string, Excerpt>& buffers) {
    Json json = Json::object();
    for (const auto& [name, output] : buffers) {
      if (output.is_sample()) continue;
      const auto bytes = view_as<u8>(*output.data());
      json[name] = Json::binary({bytes.begin(), bytes.end()});
    }
    return json;
  }
  static void read(const Json& json, std::map<std::string, Excerpt>& buffers) {
    for (const auto& [name, held] : json.items()) {
      const auto bytes = std::as_bytes(std::span(held.get_binary()));
      buffers[name] = Excerpt(std::make_shared<Bytes>(bytes.begin(), bytes.end()));
    }
  }
};

template <>
struct Codec<Snapshot> {
  static void each(auto& snapshot, auto&& field) {
    field("width", snapshot.width);
    field("outputs", snapshot.outputs);
    field("name", snapshot.name);
  }
};

template <>
struct Codec<WidthRun> {
  static void each(auto& run, auto&& field) {
    field("part", run.part);
    field("snapshot", run.snapshot);
    field("refusal", run.refusal);
    field("has_output", run.has_output);
    field("caveats", run.caveats);
    field("lines", run.lines);
  }
};

template <>
struct Codec<Variations> {
  static void each(auto& variations, auto&& field) {
    field("widths", variations.widths);
    field("others", variations.others);
    field("unsafe_widths", variations.unsafe_widths);
    field("is_full_size", variations.is_full_size);
    field("has_stored", variations.has_stored);
  }
};

WidthRun run_at_width(Worker& worker, const Case& request, const Snapshot& standard,
                      Worker::Seconds timeout) {
  return read_value<WidthRun>(worker.call_opened(
      "run at width", {{"case", write_value(request)}, {"standard", write_value(standard)}},
      timeout));
}

Variations simulate_variations(Worker& worker, const Case& request, const std::string& profile,
                               Worker::Seconds timeout) {
  return read_value<Variations>(worker.call_opened(
      "run variations", {{"case", write_value(request)}, {"profile", profile}}, timeout));
}

Result simulate_beside_device(Worker& worker, const Case& request, Worker::Seconds timeout) {
  return decode_result(worker.call_opened("run beside device", write_value(request), timeout));
}

Calls case_calls(GapExplainer explain_gap) {
  Calls calls;
  // It stays in the worker from a case's run to its simulation, since it may be large.
  const auto last = std::make_shared<DriverOutput>();
  calls["run"] = [last, explain_gap](Serving& serving, const Json& argument) {
    OpenDevice& opened = serving.opened.value();
    const Case request = serving.read_case(argument);
    *last = {};
    if (opened.system().simulated) return encode(simulate_case(opened, request));
    return encode(run_case(opened, request, explain_gap,
                           [&](const Plan& plan, const PlanRun& run, const Result& result) {
                             *last = DriverOutput::of(plan, run, result, opened.device());
                           }));
  };
  calls["run at width"] = [](Serving& serving, const Json& argument) {
    return write_value(run_at_width(serving.opened.value(), serving.read_case(argument.at("case")),
                                    read_value<Snapshot>(argument.at("standard"))));
  };
  calls["run variations"] = [](Serving& serving, const Json& argument) {
    return write_value(simulate_variations(
        serving.opened.value(), serving.read_case(argument.at("case")), argument.at("profile")));
  };
  calls["run beside device"] = [last](Serving& serving, const Json& argument) {
    return encode(simulate_beside_device(serving.opened.value(), serving.read_case(argument),
                                         std::exchange(*last, {})));
  };
  return calls;
}

}  // namespace lanewise
