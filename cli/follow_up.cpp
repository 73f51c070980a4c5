#include "cli/follow_up.hpp"

#include "common/pair/expression.hpp"
#include "common/pair/shrink.hpp"
#include "common/text.hpp"

namespace lanewise::cli {

FollowUp::FollowUp(const RunOptions& options, Worker& worker, u32 subgroup_size)
    : options_(options), worker_(worker), subgroup_size_(subgroup_size) {
  if (options.portability) judge_.emplace(Profile::named(options.profile), options.device);
}

void FollowUp::complete(const Case& request, Result& result) {
  const Worker::Seconds timeout(options_.timeout_seconds);
  if (judge_ && result.status != Status::error) {
    result.portability = judge_->judge(request, timeout);
    if (!result.portability->findings.empty()) result.replay = replay_command(request, true);
  }
  if (result.status != Status::mismatch) return;
  result.replay = replay_command(request, false);
  if (request.pair.empty() || request.timed) return;

  try {
    const Case smallest =
        shrink(request, result.findings.front(), subgroup_size_,
               [&](const Case& smaller) { return worker_.run(smaller, timeout); });
    if (smallest.params == request.params) return;
    result.smallest = smallest.chosen;
    result.replay = replay_command(smallest, false);
  } catch (const InputError& cause) {  // The manifest is being edited.
    result.notes.push_back(fmt::format("no smaller size was tried: {}", cause.what()));
  }
}

std::string FollowUp::replay_command(const Case& request, bool portability) const {
  std::string command;
  if (const auto bits = environment("LP_NATIVE_VECTOR_WIDTH")) {
    command = fmt::format("LP_NATIVE_VECTOR_WIDTH={} ", shell_word(*bits));
  }
  command += request.timed ? "lanewise run" : "lanewise check";
  const auto add = [&](bool wanted, std::string_view flag, const std::string& value = "") {
    if (wanted) command += fmt::format("{}{}", flag, value.empty() ? "" : " " + shell_word(value));
  };
  add(true, "", request.what());
  for (const auto& [name, value] : request.pair.empty() ? request.params : request.chosen) {
    add(true, " --set", name + "=" + literal(value));
  }
  for (const auto& [buffer, file] : request.inputs)
    add(true, " --input", fmt::format("{}={}", buffer, file));
  const DeviceOptions& opened = options_.device;
  add(request.seed != Case{}.seed, " --seed", std::to_string(request.seed));
  add(opened.wanted.cuda != opened.wanted.vulkan, " --api", opened.wanted.cuda ? "cuda" : "vulkan");
  add(!opened.device.empty(), " --device", opened.device);
  add(opened.robust_buffers, " --robust-buffers");
  add(opened.host_visible, " --host-visible");
  add(request.run_reference, " --run-reference");
  add(portability, " --portability");
  add(portability && options_.profile != RunOptions{}.profile, " --profile", options_.profile);
  return command;
}

}  // namespace lanewise::cli
