#include "common/worker/worker.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include <csignal>

#include "common/result/json_fields.hpp"
#include "common/run/calibration.hpp"
#include "common/run/compile_ahead.hpp"
#include "common/run/open_device.hpp"
#include "common/run/run_case.hpp"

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
    field("subgroup_size", options.subgroup_size);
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
  }
};

template <>
struct Codec<WidthRun> {
  static void each(auto& run, auto&& field) {
    field("part", run.part);
    field("snapshot", run.snapshot);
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
  if (call == "run at width") {
    return write_value(run_at_width(opened.value(), read_value<Case>(argument.at("case")),
                                    read_value<Snapshot>(argument.at("standard"))));
  }
  return encode(run_case(opened.value(), read_value<Case>(argument)));
}

}  // namespace

void serve(const Languages& languages) {
  struct stat status {};
  if (::fstat(kWorkerChannel, &status) != 0 || !S_ISSOCK(status.st_mode)) {
    throw InputError("lanewise starts its worker itself; see `lanewise --help`");
  }
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::signal(SIGINT, SIG_IGN);  // The parent decides what Ctrl-C means.
  // What it starts is killed with it, as one group, and does not hold the channel open.
  ::setpgid(0, 0);
  std::signal(SIGTTOU, SIG_IGN);
  ::fcntl(kWorkerChannel, F_SETFD, FD_CLOEXEC);

  Channel channel{Descriptor(kWorkerChannel)};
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
    channel.send(Json::to_cbor(reply));
  }
}

Inventory Worker::survey() { return read_value<Inventory>(call("survey", {}, kSetUpTimeout)); }

System Worker::open() { return decode_system(call("open", write_value(options_), kSetUpTimeout)); }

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
  Result result;
  try {
    if (!process_) open();
    result = decode_result(call("run", write_value(request), timeout));
  } catch (const Error& error) {
    result = failed_case(request, error);
  }
  // A CUDA fault or a lost device spoils the process for good.
  if (result.error_code == ExitCode::environment) process_.reset();
  return result;
}

WidthRun Worker::run_at_width(const Case& request, const Snapshot& standard, Seconds timeout) {
  try {
    if (!process_) open();
    const Json argument{{"case", write_value(request)}, {"standard", write_value(standard)}};
    return read_value<WidthRun>(call("run at width", argument, timeout));
  } catch (const Error& error) {
    if (error.code() == ExitCode::environment) process_.reset();
    throw;
  }
}

Json Worker::call(std::string_view name, const Json& argument, Seconds timeout) {
  using Clock = std::chrono::steady_clock;
  if (!process_) process_ = std::make_unique<WorkerProcess>(environment_);
  const auto deadline = Clock::now() + std::chrono::duration_cast<Clock::duration>(timeout);
  process_->channel().send(Json::to_cbor({{"call", name}, {"argument", argument}}));
  const auto message = process_->channel().receive(deadline);
  if (!message) {
    const auto lost = std::move(process_);
    if (Clock::now() < deadline) throw EnvironmentError("{}", lost->cause_of_death());
    throw EnvironmentError(
        "timed out after {:g} s; {}", timeout.count(),
        name.starts_with("run") ? "raise --timeout or use a smaller size" : "check the driver");
  }
  const Json reply = Json::from_cbor(*message);
  if (reply.contains("error")) throw Error(reply.at("code"), reply.at("error"));
  return reply.at("answer");
}

}  // namespace lanewise
