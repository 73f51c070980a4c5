#include "common/worker/worker.hpp"

#include <sys/stat.h>

#include "common/io/watch.hpp"
#include "common/result/json_fields.hpp"
#include "common/run/calibration.hpp"
#include "common/run/compile_ahead.hpp"
#include "common/run/open_device.hpp"
#include "common/run/run_case.hpp"
#include "common/run/save.hpp"
#include "common/simulate/simulate_case.hpp"

// Messages are CBOR, which unlike JSON text carries a path that is not UTF-8.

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
struct Codec<TracedWarp> {
  static void each(auto& traced, auto&& field) {
    field("block", traced.block);
    field("warp", traced.warp);
  }
};

template <>
struct Codec<SelectionOptions> {
  static void each(auto& options, auto&& field) {
    field("what", options.what);
    field("sets", options.sets);
    field("timed", options.timed);
  }
};

template <>
struct Codec<Figure> {
  static void each(auto& figure, auto&& field) {
    field("name", figure.name);
    field("value", figure.value);
  }
};

template <>
struct Codec<Disassembly> {
  static void each(auto& code, auto&& field) {
    field("what", code.what);
    field("pass", code.pass);
    field("kernel", code.kernel);
    field("side", code.side);
    field("text", code.text);
    field("problem", code.problem);
    field("figures", code.figures);
  }
};

template <>
struct Codec<Grading> {
  static void each(auto& grading, auto&& field) {
    field("sources", grading.sources);
    field("sides", grading.sides);
    field("answers", grading.answers);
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
  }
};

template <>
struct Codec<std::map<std::string, Data>> {
  static Json write(const std::map<std::string, Data>& buffers) {
    Json json = Json::object();
    for (const auto& [name, data] : buffers) {
      const auto bytes = view_as<u8>(*data);
      json[name] = Json::binary({bytes.begin(), bytes.end()});
    }
    return json;
  }
  static void read(const Json& json, std::map<std::string, Data>& buffers) {
    for (const auto& [name, held] : json.items()) {
      const auto bytes = std::as_bytes(std::span(held.get_binary()));
      buffers[name] = std::make_shared<Bytes>(bytes.begin(), bytes.end());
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
  }
};

template <>
struct Codec<Variations> {
  static void each(auto& variations, auto&& field) {
    field("widths", variations.widths);
    field("others", variations.others);
    field("unsafe_widths", variations.unsafe_widths);
    field("is_full_size", variations.is_full_size);
  }
};

namespace {

// For opening and calibrating, which --timeout does not cover.
constexpr Worker::Seconds kSetUpTimeout{120};

Json answer(const Json& message, const Languages& languages, std::optional<OpenDevice>& opened) {
  const std::string call = message.at("call");
  const Json& argument = message.at("argument");
  if (call == "survey") return write_value(survey(languages));
  if (call == "open")
    return encode(opened.emplace(languages, read_value<DeviceOptions>(argument)).system());
  if (call == "calibrate") return encode(calibrate(opened.value()));
  if (call == "compile ahead") {
    compile_ahead(opened.value(), read_value<std::vector<Case>>(argument));
    return {};
  }
  if (call == "disassemble") {
    const Selection selection(read_value<SelectionOptions>(argument.at("selection")));
    return write_value(
        argument.at("for radv") == true
            ? disassemble_for_radv(languages, selection)
            : disassemble(languages, read_value<DeviceOptions>(argument.at("device")), selection));
  }
  if (call == "run at width") {
    return write_value(run_at_width(opened.value(), read_value<Case>(argument.at("case")),
                                    read_value<Snapshot>(argument.at("standard"))));
  }
  if (call == "run variations") {
    return write_value(simulate_variations(opened.value(), read_value<Case>(argument.at("case")),
                                           argument.at("profile")));
  }
  const auto request = read_value<Case>(argument);
  if (call == "run both sides") return encode(simulate_both_sides(opened.value(), request));
  return encode(opened.value().system().simulated ? simulate_case(*opened, request)
                                                  : run_case(*opened, request));
}

}  // namespace

void serve(const Languages& languages) {
  struct stat status {};
  if (::fstat(kWorkerChannel, &status) != 0 || !S_ISSOCK(status.st_mode)) {
    throw InputError("lanewise starts its worker itself; see `lanewise --help`");
  }
  end_with_parent();

  Channel channel{Descriptor(kWorkerChannel)};
  const auto notice = [&](const char* kind) {
    return [&, kind](const std::string& text) { channel.send(Json::to_cbor({{kind, text}})); };
  };
  watch({.on_read = notice("read"), .on_activity = notice("activity")});
  std::optional<OpenDevice> opened;
  while (const auto message = channel.receive()) {
    Json reply;
    try {
      reply["answer"] = answer(Json::from_cbor(*message), languages, opened);
    } catch (const Error& error) {
      reply = {{"error", error.what()}, {"code", error.code()}};
    } catch (const std::exception& error) {
      reply = {{"error", fmt::format("the worker failed: {}", error.what())},
               {"code", ExitCode::environment}};
    }
    Activity::take();
    channel.send(Json::to_cbor(reply));
  }
  watch({});
}

Inventory Worker::survey() { return read_value<Inventory>(call("survey", {}, kSetUpTimeout)); }

System Worker::open() {
  System system = decode_system(call("open", write_value(options_), kSetUpTimeout));
  width_ = system.planning_device().subgroup_size;
  return system;
}

System Worker::calibrate() { return decode_system(call("calibrate", {}, kSetUpTimeout)); }

void Worker::compile_ahead(const std::vector<Case>& cases, Seconds timeout) {
  if (options_.validate) return;  // Its messages must come during the case that causes them.
  try {
    if (process_) call("compile ahead", write_value(cases), timeout);
  } catch (const Error&) {
    process_.reset();
  }
}

Result Worker::run(const Case& request, Seconds timeout) {
  if (!request.unreadable.empty())
    return failed_case(request, InputError("{}", request.unreadable));
  Result result = run_and_save(request, [&](const Case& staged) {
    try {
      if (!process_) open();
      return decode_result(call("run", write_value(staged), timeout));
    } catch (const Error& error) {
      return failed_case(request, error);
    }
  });
  // A CUDA fault or a lost device spoils the process for good.
  if (result.error_code == ExitCode::environment) process_.reset();
  return result;
}

WidthRun Worker::run_at_width(const Case& request, const Snapshot& standard, Seconds timeout) {
  return read_value<WidthRun>(
      call_opened("run at width",
                  {{"case", write_value(request)}, {"standard", write_value(standard)}}, timeout));
}

Variations Worker::simulate_variations(const Case& request, const std::string& profile,
                                       Seconds timeout) {
  return read_value<Variations>(call_opened(
      "run variations", {{"case", write_value(request)}, {"profile", profile}}, timeout));
}

Result Worker::simulate_both_sides(const Case& request, Seconds timeout) {
  return decode_result(call_opened("run both sides", write_value(request), timeout));
}

Json Worker::call_opened(std::string_view name, const Json& argument, Seconds timeout) {
  try {
    if (!process_) open();
    return call(name, argument, timeout);
  } catch (const Error& error) {
    if (error.code() == ExitCode::environment) process_.reset();
    throw;
  }
}

std::vector<Disassembly> Worker::disassemble(const SelectionOptions& selection, bool for_radv) {
  constexpr Seconds kForAWholeCourse{1800};
  const Json argument{{"selection", write_value(selection)},
                      {"device", write_value(options_)},
                      {"for radv", for_radv}};
  return read_value<std::vector<Disassembly>>(call("disassemble", argument, kForAWholeCourse));
}

Json Worker::call(std::string_view name, const Json& argument, Seconds timeout) {
  using Clock = std::chrono::steady_clock;
  if (!process_) process_ = std::make_unique<WorkerProcess>(environment_);
  const auto deadline = Clock::now() + std::chrono::duration_cast<Clock::duration>(timeout);
  process_->channel().send(Json::to_cbor({{"call", name}, {"argument", argument}}));
  std::string activity;
  try {
    while (const auto message = process_->channel().receive(deadline)) {
      const Json reply = Json::from_cbor(*message);
      if (reply.contains("answer")) return reply.at("answer");
      if (reply.contains("error")) throw Error(reply.at("code"), reply.at("error"));
      if (reply.contains("read")) note_read(reply.at("read").get<std::string>());
      if (reply.contains("activity")) activity = reply.at("activity");
    }
  } catch (const Interrupted&) {
    process_.reset();  // It may be writing files that are about to be removed.
    throw;
  }
  const auto lost = std::move(process_);
  const bool is_case = name.starts_with("run");
  const std::string place = is_case ? place_of_failure(activity, width_) : "";
  if (Clock::now() < deadline) throw EnvironmentError("{}", lost->cause_of_death(place));
  throw EnvironmentError("timed out after {:g} s{}; {}", timeout.count(), place,
                         is_case ? "raise --timeout or use a smaller size" : "check the driver");
}

}  // namespace lanewise
