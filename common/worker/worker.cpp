#include "common/worker/worker.hpp"

#include <sys/stat.h>

#include "common/io/watch.hpp"
#include "common/run/calibration.hpp"
#include "common/run/compile_ahead.hpp"
#include "common/run/run_case.hpp"
#include "common/run/save.hpp"
#include "common/worker/messages.hpp"

// Messages are CBOR, which unlike JSON text carries a path that is not UTF-8.

namespace lanewise {

namespace {

// For opening and calibrating, which --timeout does not cover.
constexpr Worker::Seconds kSetUpTimeout{120};

Json answer(const Json& message, Serving& serving, const Calls& further) {
  const std::string call = message.at("call");
  const Json& argument = message.at("argument");
  if (call == "survey") return write_value(survey(serving.languages));
  if (call == "open") {
    return encode(
        serving.opened.emplace(serving.languages, read_value<DeviceOptions>(argument)).system());
  }
  if (call == "calibrate") return encode(calibrate(serving.opened.value()));
  if (call == "yardsticks") return write_value(measure_yardsticks(serving.opened.value()));
  if (call == "trial") {
    const auto side = read_value<std::optional<std::size_t>>(argument.at("side"));
    return write_value(
        try_candidates(serving.opened.value(), serving.read_case(argument.at("case")),
                       side ? std::optional(kApis.at(*side)) : std::nullopt,
                       read_value<std::vector<Settings>>(argument.at("candidates"))));
  }
  if (call == "compile ahead") {
    std::vector<Case> cases;
    for (const Json& request : argument) cases.push_back(serving.read_case(request));
    compile_ahead(serving.opened.value(), cases);
    return {};
  }
  return further.at(call)(serving, argument);
}

}  // namespace

Case Serving::read_case(const Json& json) const {
  auto request = read_value<Case>(json);
  request.planner = &planner_of(request);
  return request;
}

void serve(Serving& serving, const Calls& further) {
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
  while (const auto message = channel.receive()) {
    Json reply;
    try {
      reply["answer"] = answer(Json::from_cbor(*message), serving, further);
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

System Worker::calibrate() {
  System system = decode_system(call("calibrate", {}, kSetUpTimeout));
  add_drift(system);
  return system;
}

Trial Worker::try_candidates(const Case& request, std::optional<Api> side,
                             const std::vector<Settings>& candidates) {
  constexpr Seconds kTimeout{600};
  const Json argument{{"case", write_value(request)},
                      {"side", side ? Json(static_cast<std::size_t>(*side)) : Json()},
                      {"candidates", write_value(candidates)}};
  return read_value<Trial>(call_opened("trial", argument, kTimeout));
}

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

Json Worker::call_opened(std::string_view name, const Json& argument, Seconds timeout) {
  try {
    if (!process_) open();
    return call(name, argument, timeout);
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
  throw TimedOut("timed out after {:g} s{}; {}", timeout.count(), place,
                 is_case ? "raise --timeout or use a smaller size" : "check the driver");
}

}  // namespace lanewise
