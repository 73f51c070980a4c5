#include "common/result/json.hpp"

#include <algorithm>
#include <cmath>

#include "common/io/files.hpp"
#include "common/io/outputs.hpp"
#include "common/result/json_fields.hpp"

namespace lanewise {
namespace {

std::string_view to_string(DeviceKind kind) {
  switch (kind) {
    case DeviceKind::cpu: return "cpu";
    case DeviceKind::integrated: return "integrated-gpu";
    case DeviceKind::discrete: return "discrete-gpu";
  }
  return {};
}

// An enum by its name. `to_string` gives nothing past the last enumerator.
template <class Enum>
struct NameCodec {
  static Json write(Enum value) { return to_string(value); }
  static void read(const Json& json, Enum& value) {
    for (value = Enum{}; !to_string(value).empty(); value = Enum{static_cast<int>(value) + 1}) {
      if (to_string(value) == read_value<std::string>(json)) return;
    }
    throw BadField(fmt::format("is {:.40}, which this lanewise does not know", json.dump()));
  }
};

}  // namespace

template <>
struct Codec<Status> : NameCodec<Status> {};
template <>
struct Codec<FindingKind> : NameCodec<FindingKind> {};
template <>
struct Codec<DeviceKind> : NameCodec<DeviceKind> {};

template <>
struct Codec<NoteKind> : NameCodec<NoteKind> {};
template <>
struct Codec<GapKind> : NameCodec<GapKind> {};

template <>
struct Codec<Gap> {
  static void each(auto& gap, auto&& field) {
    field("kind", gap.kind);
    field("text", gap.text);
  }
};

// Notes are a list of texts, and their kinds a list beside it, which a file may lack.
template <class Notes>
void note_fields(Notes& notes, auto&& field) {
  std::vector<std::string> texts = texts_of(notes);
  std::vector<NoteKind> kinds(notes.size());
  std::ranges::transform(notes, kinds.begin(), &Note::kind);
  field("notes", texts);
  field("note_kinds", kinds);
  if constexpr (!std::is_const_v<Notes>) {
    kinds.resize(texts.size());
    for (std::size_t i = 0; i < texts.size(); ++i) notes.push_back({kinds[i], texts[i]});
  }
}

template <>
struct Codec<Value> {
  static Json write(const Value& value) {
    // JSON has no number for an infinity or a NaN.
    const auto* real = std::get_if<double>(&value);
    if (real != nullptr && !std::isfinite(*real)) return to_string(value);
    return std::visit([](const auto& held) { return Json(held); }, value);
  }
  static void read(const Json& json, Value& value) {
    if (json.is_boolean()) {
      value = json.get<bool>();
    } else if (json.is_number_integer()) {
      value = json.get<i64>();
    } else if (json.is_number()) {
      value = json.get<double>();
    } else {
      require_form(json.is_string(), "made of numbers, booleans or text");
      value = json.get<std::string>();
    }
  }
};

template <>
struct Codec<Facts> {
  static Json write(const Facts& facts) {
    Json json = Json::object();
    for (const Fact& fact : facts) {
      Json& slot = fact.api ? json[fact.name][std::string(key(*fact.api))] : json[fact.name];
      slot = std::visit([](const auto& held) { return write_value(held); }, fact.value);
    }
    return json;
  }
  static void read(const Json& json, Facts& facts) {
    const auto add = [&](const std::string& name, const Json& held, std::optional<Api> api) {
      if (held.is_array()) {
        facts.push_back({name, read_value<std::vector<Value>>(held), api});
      } else {
        facts.push_back({name, read_value<Value>(held), api});
      }
    };
    require_form(json.is_object(), "an object");
    for (const auto& [name, held] : json.items()) {
      if (!held.is_object()) add(name, held, std::nullopt);
      for (const Api api : kApis) {
        if (const std::string side(key(api)); held.contains(side)) add(name, held.at(side), api);
      }
    }
  }
};

template <>
struct Codec<Dim3> {
  static Json write(const Dim3& size) { return {size.x, size.y, size.z}; }
  static void read(const Json& json, Dim3& size) {
    const auto sides = read_value<std::vector<u64>>(json);
    require_form(sides.size() == 3, "three numbers");
    size = {sides[0], sides[1], sides[2]};
  }
};

template <>
struct Codec<SmLimits> {
  static void each(auto& limits, auto&& field) {
    field("warps", limits.warps);
    field("blocks", limits.blocks);
    field("registers", limits.registers);
    field("register_unit", limits.register_unit);
    field("partitions", limits.partitions);
    field("shared_bytes", limits.shared_bytes);
    field("shared_unit", limits.shared_unit);
    field("shared_reserved", limits.shared_reserved);
    field("architecture", limits.architecture);
  }
};

template <>
struct Codec<MatrixShape> {
  static void each(auto& shape, auto&& field) {
    field("m", shape.m);
    field("n", shape.n);
    field("k", shape.k);
    field("a", shape.a);
    field("b", shape.b);
    field("sum", shape.sum);
  }
};

template <class T>
struct Fields;

template <>
struct Fields<Device> {
  static void each(auto& device, auto&& field) {
    field("device", device.name);
    field("uuid", device.uuid);
    field("driver", device.driver);
    field("compiler", device.compiler);
    field("kind", device.kind);
    field("problem", device.problem);
    field("subgroup_size", device.subgroup_size);
    field("subgroup_sizes", device.subgroup_sizes);
    field("memory_bytes", device.memory_bytes);
    field("max_buffer_bytes", device.max_buffer_bytes);
    field("max_shared_bytes", device.max_shared_bytes);
    field("max_block_threads", device.max_block_threads);
    field("max_block", device.max_block);
    field("max_grid", device.max_grid);
    field("features", device.features);
    field("matrix_shapes", device.matrix_shapes);
    field("width_variable", device.width_variable);
    field("width_values", device.width_values);
    field("sm_count", device.sm_count);
    field("l2_bytes", device.l2_bytes);
    field("sm_limits", device.sm_limits);
    field("linear_lanes", device.linear_lanes);
    field("loop_limit", device.loop_limit);
  }
};

template <>
struct Codec<Interval> {
  static void each(auto& interval, auto&& field) {
    field("value", interval.value);
    field("low", interval.low);
    field("high", interval.high);
  }
};

template <>
struct Codec<Summary> {
  static void each(auto& time, auto&& field) {
    field("median_us", time.median_us);
    field("min_us", time.min_us);
    field("iqr_us", time.iqr_us);
    field("samples", time.samples);
  }
};

template <>
struct Codec<KernelStats> {
  static void each(auto& stats, auto&& field) {
    field("name", stats.name);
    field("registers", stats.registers);
    field("shared_bytes", stats.shared_bytes);
    field("stack_bytes", stats.stack_bytes);
    field("spill_store_bytes", stats.spill_store_bytes);
    field("spill_load_bytes", stats.spill_load_bytes);
    field("code_bytes", stats.code_bytes);
    field("blocks_per_sm", stats.blocks_per_sm);
    field("calculated_blocks_per_sm", stats.calculated_blocks_per_sm);
    field("occupancy_percent", stats.occupancy_percent);
  }
};

template <>
struct Codec<PassTime> {
  static void each(auto& time, auto&& field) {
    field("pass", time.pass);
    field("name", time.name);
    field("median_us", time.median_us);
  }
};

// A workload's time stands beside its other fields, and `median_us` is null if it has none.
template <class T>
struct TimedCodec {
  static Json write(const T& timed) {
    Json json = timed.time ? write_value(*timed.time) : Json{{"median_us", nullptr}};
    Codec<T>::rest(timed,
                   [&](const char* key, const auto& member) { json[key] = write_value(member); });
    return json;
  }
  static void read(const Json& json, T& timed) {
    require_form(json.contains("median_us"), "null, or an object with median_us");
    if (!json.at("median_us").is_null()) timed.time = read_value<Summary>(json);
    Codec<T>::rest(timed, [&](const char* key, auto& member) { read_field(json, key, member); });
  }
};

void source_line_fields(auto& line, auto&& field) {
  field("file", line.file);
  field("line", line.line);
  field("source", line.source);
}

template <>
struct Codec<LineCounts> {
  static void each(auto& counts, auto&& field) {
    source_line_fields(counts, field);
    field("instructions", counts.instructions);
    field("active_share", counts.active_share);
    field("buffer_requests", counts.buffer_requests);
    field("sectors", counts.sectors);
    field("shared_requests", counts.shared_requests);
    field("bank_conflicts", counts.bank_conflicts);
  }
};

template <>
struct Codec<TracedValue> {
  static void each(auto& value, auto&& field) {
    field("name", value.name);
    field("lanes", value.lanes);
    field("places", value.places);
    field("read", value.is_read);
  }
};

template <>
struct Codec<SharedArray> {
  static void each(auto& array, auto&& field) {
    field("name", array.name);
    field("values", array.values);
  }
};

template <>
struct Codec<TracedFile> {
  static void each(auto& file, auto&& field) {
    field("name", file.name);
    field("text", file.text);
  }
};

template <>
struct Codec<TraceStep> {
  static void each(auto& step, auto&& field) {
    field("launch", step.launch);
    source_line_fields(step, field);
    field("lanes", step.lanes);
    field("stores", step.stores);
    field("rounds", step.rounds);
    field("values", step.values);
    field("shared", step.shared);
  }
};

template <>
struct Codec<SideResult> : TimedCodec<SideResult> {
  static void rest(auto& side, auto&& field) {
    field("gb_per_s", side.gb_per_s);
    field("bandwidth_share", side.bandwidth_share);
    field("launch_bound", side.launch_bound);
    field("kernels", side.kernels);
    field("passes", side.passes);
    field("form", side.forms.fastest);
    field("forms_us", side.forms.times_us);
    field("printed", side.recording.printed);
    field("lines", side.recording.lines);
    field("trace", side.recording.trace);
    field("traced_files", side.recording.traced_files);
    field("cost", side.recording.cost);
  }
};

template <>
struct Codec<BaselineResult> : TimedCodec<BaselineResult> {
  static void rest(auto& baseline, auto&& field) {
    field("name", baseline.name);
    field("build", baseline.build);
    field("speedup", baseline.speedup);
    field("form", baseline.forms.fastest);
    field("forms_us", baseline.forms.times_us);
  }
};

template <>
struct Codec<WrongElement> {
  static void each(auto& element, auto&& field) {
    field("index", element.index);
    field("field", element.field);
    field("texel", element.texel);
    field("values", element.values);
    field("ulp", element.ulp);
    field("block", element.block);
    field("warp", element.warp);
    field("lane", element.lane);
  }
};

template <>
struct Codec<Explanation> {
  static void each(auto& explanation, auto&& field) {
    field("wrong", explanation.wrong);
    field("elements", explanation.elements);
    field("sides", explanation.sides);
    field("patterns", explanation.patterns);
    field("picture", explanation.picture);
    field("table", explanation.table);
  }
};

template <>
struct Codec<Location> {
  static void each(auto& location, auto&& field) {
    field("file", location.file);
    field("line", location.line);
    field("message", location.message);
    field("source", location.source);
  }
};

template <>
struct Codec<Api> {
  static Json write(Api api) { return key(api); }
  static void read(const Json& json, Api& api) {
    api = read_value<std::string>(json) == key(Api::cuda) ? Api::cuda : Api::vulkan;
  }
};

template <>
struct Codec<Finding> {
  static void each(auto& finding, auto&& field) {
    field("kind", finding.kind);
    field("buffer", finding.buffer);
    field("index", finding.index);
    field("field", finding.field);
    field("message", finding.message);
    field("locations", finding.locations);
    field("side", finding.side);
    field("count", finding.count);
    field("known", finding.is_known);
    field("of_outputs", finding.is_of_outputs);
    field("explanation", finding.explanation);
  }
};

template <>
struct Fields<Portability> {
  static void each(auto& verdict, auto&& field) {
    field("portable", verdict.portable);
    field("widths", verdict.widths);
    field("findings", verdict.findings);
    field("profile", verdict.profile);
    field("features", verdict.needs.features);
    field("limits", verdict.needs.limits);
    field("not_covered", verdict.not_covered);
    field("simulated_widths", verdict.simulated_widths);
    field("varied", verdict.varied);
    note_fields(verdict.notes, field);
    field("gaps", verdict.gaps);
    bool simulator_failed = !verdict.gaps.empty();
    field("simulator_failed", simulator_failed);
    field("exit_code", verdict.error_code);
  }
};

template <>
struct Codec<SimulatedVerdict> {
  static void each(auto& verdict, auto&& field) {
    field("status", verdict.status);
    field("reason", verdict.reason);
    field("params", verdict.params);
    field("facts", verdict.facts);
    field("findings", verdict.findings);
    note_fields(verdict.notes, field);
    field("printed", verdict.printed);
    field("gaps", verdict.gaps);
    field("lanes", verdict.lanes);
  }
};

template <>
struct Codec<std::map<LinePart, bool>> {
  static Json write(const std::map<LinePart, bool>& parts) {
    Json json = Json::array();
    for (const auto& [part, ran] : parts)
      json.push_back({part.line, part.number, part.is_jump ? 1 : 0, ran ? 1 : 0});
    return json;
  }
  static void read(const Json& json, std::map<LinePart, bool>& parts) {
    for (const auto& part : read_value<std::vector<std::vector<u32>>>(json)) {
      require_form(part.size() == 4, "lists of four numbers");
      parts[{part[0], part[1], part[2] != 0}] = part[3] != 0;
    }
  }
};

template <>
struct Fields<FileCoverage> {
  static void each(auto& file, auto&& field) {
    field("file", file.file);
    field("source", file.source);
    field("parts", file.parts);
  }
};

template <>
struct Codec<OutputWritten> {
  static void each(auto& output, auto&& field) {
    field("buffer", output.buffer);
    field("side", output.side);
    field("elements", output.elements);
    field("written", output.written);
  }
};

// The counts of lines follow from the files, and are written for other readers.
template <>
struct Codec<Coverage> {
  static void held(auto& coverage, auto&& field) {
    field("blocks", coverage.blocks);
    field("blocks_run", coverage.blocks_run);
    field("blocks_run_as_written", coverage.blocks_run_as_written);
    field("sides", coverage.sides);
    field("outputs", coverage.outputs);
    field("files", coverage.files);
  }
  static Json write(const Coverage& coverage) {
    const LineTally tally = tally_lines(coverage.files);
    Json json{{"lines", tally.lines}, {"lines_ran", tally.ran}, {"never_ran", Json::array()}};
    for (const FileCoverage& file : coverage.files) {
      for (const auto& [line, state] : file.lines()) {
        if (state == LineState::ran) continue;
        json["never_ran"].push_back(
            {{"file", file.file}, {"line", line}, {"partly", state == LineState::partly_ran}});
      }
    }
    held(coverage, [&](const char* key, const auto& member) { json[key] = write_value(member); });
    return json;
  }
  static void read(const Json& json, Coverage& coverage) {
    held(coverage, [&](const char* key, auto& member) { read_field(json, key, member); });
  }
};

template <>
struct Codec<SearchedParam> {
  static void each(auto& param, auto&& field) {
    field("name", param.name);
    field("lowest", param.lowest);
    field("highest", param.highest);
    field("values", param.values);
  }
};

template <>
struct Codec<SearchSummary> {
  static void each(auto& search, auto&& field) {
    field("cases", search.cases);
    field("sampled", search.sampled);
    field("params", search.params);
    field("fixed_params", search.fixed_params);
    field("buffers", search.buffers);
    field("unfinished", search.unfinished);
    field("why_unfinished", search.why_unfinished);
    field("failing_case", search.failing_case);
    field("saved_in", search.saved_in);
  }
};

template <>
struct Codec<ProgramRun> {
  static void each(auto& program, auto&& field) {
    field("exit_code", program.exit_code);
    field("launches", program.launches);
  }
};

template <>
struct Codec<KernelCheck> {
  static void each(auto& check, auto&& field) {
    field("compiled", check.compiled);
    field("reason", check.reason);
    field("kernels", check.kernels);
  }
};

template <>
struct Codec<LooseRule> {
  static void each(auto& rule, auto&& field) {
    field("buffer", rule.buffer);
    field("rule", rule.rule);
    field("reason", rule.reason);
    field("worst_difference", rule.worst_difference);
  }
};

template <>
struct Codec<Result> {
  static void each(auto& result, auto&& field) {
    field("exercise", result.exercise);
    field("variant", result.variant);
    field("pair", result.pair);
    field("status", result.status);
    if (!result.ran() || result.status == Status::undecided) field("reason", result.reason);
    field("save_error", result.save_error);
    if (result.status == Status::error || !result.save_error.empty())
      field("exit_code", result.error_code);
    field("params", result.params);
    field("edge", result.edge);
    field("facts", result.facts);
    field("picture", result.picture);
    field("cuda", result.sides.cuda);
    field("vulkan", result.sides.vulkan);
    field("ratio", result.ratio);
    field("differences", result.differences);
    field("baseline", result.baseline);
    field("disturbances", result.disturbances);
    field("rules", result.rules);
    field("findings", result.findings);
    note_fields(result.notes, field);
    field("smallest", result.smallest);
    field("replay", result.replay);
    field("kernel_check", result.kernel_check);
    field("portability", result.portability);
    field("simulated", result.simulated);
    std::vector<std::string> not_simulated = texts_of(result.gaps);
    field("not_simulated", not_simulated);
    field("gaps", result.gaps);
    field("coverage", result.coverage);
    field("search", result.search);
    field("program", result.program);
  }
};

template <>
struct Codec<System> {
  static void each(auto& system, auto&& field) {
    field("version", system.version);
    field("commit", system.commit);
    field("date", system.date);
    field("seed", system.seed);
    field("cuda", system.devices.cuda);
    field("vulkan", system.devices.vulkan);
    field("not_run", system.not_run);
    field("simulated", system.simulated);
    field("robust_buffers", system.robust_buffers);
    field("host_visible", system.host_visible);
    field("cache_flushed", system.cache_flushed);
    field("self_ratio", system.self_ratio);
    field("empty_launch_us", system.empty_launch_us);
    field("copy_gb_per_s", system.copy_gb_per_s);
    field("drift_us", system.drift_us);
    field("drift_share", system.drift_share);
  }
};

template <class T>
Json ExternalCodec<T>::write(const T& value) {
  Json json = Json::object();
  Fields<T>::each(value,
                  [&](const char* key, const auto& member) { json[key] = write_value(member); });
  return json;
}

template <class T>
void ExternalCodec<T>::read(const Json& json, T& value) {
  Fields<T>::each(value, [&](const char* key, auto& member) { read_field(json, key, member); });
}

template struct ExternalCodec<Device>;
template struct ExternalCodec<Portability>;
template struct ExternalCodec<FileCoverage>;

Json encode(const Value& value) { return write_value(value); }
Json encode(const Device& device) { return write_value(device); }
Json encode(const System& system) { return write_value(system); }
Json encode(const Result& result) { return write_value(result); }

Json encode(const Settings& settings) {
  Json json = Json::object();
  for (const auto& [name, value] : settings) json[name] = write_value(value);
  return json;
}

Json encode(const Report& report) {
  Json json{{"schema", kResultsSchema}};
  if (report.interrupted) json["interrupted"] = true;
  json["system"] = write_value(report.system);
  json["results"] = write_value(report.results);
  return json;
}

System decode_system(const Json& json) { return read_value<System>(json); }
Result decode_result(const Json& json) { return read_value<Result>(json); }

Settings decode_settings(const Json& json) {
  require_form(json.is_object(), "an object");
  Settings settings;
  for (const auto& [name, value] : json.items())
    settings.push_back({name, read_value<Value>(value)});
  return settings;
}

Report decode_report(const Json& json) {
  Report report;
  read_field(json, "interrupted", report.interrupted);
  read_field(json, "system", report.system);
  read_field(json, "results", report.results);
  return report;
}

void write_json(const std::filesystem::path& path, const Json& json) {
  // A user's path need not be UTF-8, and must not cost the whole file.
  const std::string text = json.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
  write_output("--json", path, text);
}

void write_settings(const std::filesystem::path& path, const Settings& settings) {
  write_file(path, {bytes_of(encode(settings).dump(1) + '\n')});
}

void write_report(const std::filesystem::path& path, const Report& report) {
  write_json(path, encode(report));
}

}  // namespace lanewise
