#include "cli/searching.hpp"

#include "cli/replay.hpp"
#include "common/io/cache.hpp"
#include "common/io/npy.hpp"
#include "common/io/outputs.hpp"
#include "common/run/variant.hpp"
#include "common/worker/messages.hpp"
#include "verify/pair/plan_pair.hpp"
#include "verify/search/calls.hpp"

namespace lanewise::cli {
namespace {

std::set<std::string> params_that_are_set(const SelectionOptions& selection) {
  std::set<std::string> names;
  for (const std::string& assignment : selection.sets) names.insert(name_set_by(assignment));
  return names;
}

void add_searched_findings(const std::vector<Finding>& findings, Result& result) {
  std::ranges::copy(findings, std::back_inserter(result.simulators_findings()));
  if (result.simulated) {
    result.simulated->status = Status::mismatch;
    result.simulated->reason.clear();
  } else {
    result.status = Status::mismatch;
    result.reason.clear();
  }
  for (const Finding& finding : findings) {
    if (!result.portability || finding.side != Api::vulkan) continue;
    result.portability->findings.push_back(finding);
    result.portability->portable = false;
  }
}

std::filesystem::path folder_for_inputs(const Case& failing,
                                        const std::optional<std::string>& save_to) {
  if (save_to) return std::filesystem::path(*save_to) / failing.name() / "search";
  const auto cache = cache_folder();
  if (!cache) throw EnvironmentError("there is no cache folder; --save names another");
  const std::vector<u8> identity = Json::to_cbor(write_value(failing));
  const std::string whose = std::filesystem::absolute(failing.pair).string();
  return *cache / "failures" /
         fmt::format("{}-{:.12}", failing.exercise,
                     digest(whose + std::string(identity.begin(), identity.end())));
}

// The case with files in place of its patterns.
Case with_saved_inputs(Case failing, const std::filesystem::path& folder) {
  constexpr u64 kMostSaved = u64{256} << 20;
  Case planned = failing;
  planned.run_reference = false;
  const Plan plan = plan_pair(planned, {.uuid = std::string(kSimulator),
                                        .subgroup_size = kWarpLanes,
                                        .memory_bytes = kMostSimulatedBytes,
                                        .max_buffer_bytes = kMostSimulatedBytes});
  for (const auto& [name, pattern] : std::exchange(failing.patterns, {})) {
    const Buffer& buffer = plan.buffers[index_of(plan.buffers, name)];
    if (buffer.bytes() > kMostSaved) throw InputError("{} is too large", name);
    Data data = buffer.contents;
    if (!data) {
      Bytes bytes(buffer.bytes());
      buffer.generate(0, bytes);
      data = std::make_shared<Bytes>(std::move(bytes));
    }
    const std::filesystem::path file = folder / (name + ".npy");
    require_output("--save", file);
    write_npy(file, buffer.array_of(data));
    failing.inputs[name] = file.string();
  }
  return failing;
}

// Only the simulator is given it, since it may stray on a GPU.
std::string replay_of_failing(RunOptions options, const Case& failing, const Finding& finding) {
  options.device.device = kSimulator;
  options.search = 0;
  const bool has_own_lanes =
      !options.selection.lanes.empty() || failing.lanes != std::vector{kWarpLanes};
  options.selection.lanes = has_own_lanes ? failing.lanes : std::vector<u32>();
  const bool is_over_a_profile =
      finding.kind == FindingKind::over_limit && finding.side == Api::vulkan;
  return replay_command(options, {.devices = {Device{}}, .simulated = true}, failing,
                        is_over_a_profile);
}

}  // namespace

void Searching::add_to(Result& result, Case request, u64 sharers) const {
  const Case asked = request;
  request.sides = result.coverage.value().sides;
  SearchOptions wanted{options.search, sharers, params_that_are_set(options.selection)};
  if (options.portability) wanted.profile = options.profile;

  // What is known already must not hide what is new.
  constexpr int kMostKnownFailures = 8;
  for (int tried = 0; tried < kMostKnownFailures && !result.has_failed(); ++tried) {
    wanted.ignored = result.simulators_findings();
    if (result.portability)
      std::ranges::copy(result.portability->findings, std::back_inserter(wanted.ignored));
    Searched found;
    try {
      found = search(worker, request, wanted, Worker::Seconds(options.timeout_seconds));
    } catch (const Error& cause) {
      result.notes.push_back(remark(fmt::format("the search did not finish: {}", cause.what())));
      return;
    }
    result.search = found.summary;
    merge_lines(result.coverage->files, found.lines);
    if (!found.failing) return;
    add_searched_findings(found.findings, result);
    known.mark(result);
    if (!result.has_failed()) continue;

    Case& failing = *found.failing;
    if (failing.chosen != request.chosen) result.smallest = failing.chosen;
    try {
      if (!failing.patterns.empty()) {
        const std::filesystem::path folder = folder_for_inputs(failing, asked.save_to);
        failing = with_saved_inputs(failing, folder);
        result.search->saved_in = folder.string();
      }
      result.replay = replay_of_failing(options, failing, found.findings.front());
    } catch (const Error& cause) {  // The same search finds it again.
      result.notes.push_back(remark(fmt::format("its inputs were not saved: {}", cause.what())));
      result.replay = replay_command(options, {.devices = {Device{}}}, asked, options.portability);
    }
  }
}

}  // namespace lanewise::cli
