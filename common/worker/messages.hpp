#pragma once

// What the parent and its worker send each other, beside results.

#include "common/plan/case.hpp"
#include "common/result/json_fields.hpp"
#include "common/run/calibration.hpp"
#include "common/run/inventory.hpp"
#include "common/run/trial.hpp"

namespace lanewise {

template <>
struct Codec<Inventory> {
  static void each(auto& inventory, auto&& field) {
    field("devices", inventory.devices);
    field("missing", inventory.missing);
  }
};

template <>
struct Codec<DeviceOptions> {
  static void each(auto& options, auto&& field) {
    field("wanted", options.wanted);
    field("device", options.device);
    field("validate", options.validate);
    field("warm", options.warm);
    field("robust_buffers", options.robust_buffers);
    field("host_visible", options.host_visible);
    field("explains_gaps", options.explains_gaps);
    field("subgroup_size", options.subgroup_size);
  }
};

template <>
struct Codec<Yardsticks> {
  static void each(auto& measured, auto&& field) {
    field("short_us", measured.short_us);
    field("long_us", measured.long_us);
    field("was_disturbed", measured.was_disturbed);
  }
};

template <>
struct Codec<Trial> {
  static void each(auto& trial, auto&& field) {
    field("times_us", trial.times_us);
    field("fastest", trial.fastest);
    field("wrong", trial.wrong);
  }
};

template <>
struct Codec<TracedWarp> {
  static void each(auto& traced, auto&& field) {
    field("block", traced.block);
    field("warp", traced.warp);
  }
};

template <>
struct Codec<Grading> {
  static void each(auto& grading, auto&& field) {
    field("sources", grading.sources);
    field("sides", grading.sides);
    field("answers", grading.answers);
    field("holds_limits", grading.holds_limits);
  }
};

template <>
struct Codec<InputPattern> {
  static void each(auto& pattern, auto&& field) {
    field("kind", pattern.kind);
    field("seed", pattern.seed);
    field("values", pattern.values);
    field("field", pattern.field);
    field("first", pattern.first);
    field("end", pattern.end);
  }
};

template <>
struct Codec<std::map<std::string, InputPattern>> {
  static Json write(const std::map<std::string, InputPattern>& patterns) {
    Json json = Json::object();
    for (const auto& [buffer, pattern] : patterns) json[buffer] = write_value(pattern);
    return json;
  }
  static void read(const Json& json, std::map<std::string, InputPattern>& patterns) {
    for (const auto& [buffer, pattern] : json.items()) read_into(pattern, patterns[buffer]);
  }
};

template <>
struct Codec<Case> {
  static void each(auto& request, auto&& field) {
    field("exercise", request.exercise);
    field("variant", request.variant);
    field("params", request.params);
    field("edge", request.edge);
    field("seed", request.seed);
    field("timed", request.timed);
    field("inputs", request.inputs);
    field("save_to", request.save_to);
    field("pair", request.pair);
    field("chosen", request.chosen);
    field("run_reference", request.run_reference);
    field("grading", request.grading);
    field("lanes", request.lanes);
    field("tuned", request.tuned);
    field("counts_lines", request.counts_lines);
    field("traced", request.traced);
    field("sides", request.sides);
    field("idioms_are_findings", request.idioms_are_findings);
    field("varies_orderings", request.varies_orderings);
    field("is_searched", request.is_searched);
    field("patterns", request.patterns);
  }
};

}  // namespace lanewise
