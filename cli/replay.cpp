#include "cli/replay.hpp"

#include <fmt/ranges.h>

#include "common/text.hpp"
#include "verify/pair/expression.hpp"

namespace lanewise::cli {

std::string replay_command(const RunOptions& options, const System& system, const Case& request,
                           bool portability) {
  portability = portability || request.idioms_are_findings;  // --profile needs it.
  std::string command;
  const std::string variable = system.planning_device().width_variable;
  if (const auto value = environment(variable.c_str()))
    command = fmt::format("{}={} ", variable, shell_word(*value));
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
  const DeviceOptions& opened = options.device;
  add(request.seed != Case{}.seed, " --seed", std::to_string(request.seed));
  add(opened.wanted.cuda != opened.wanted.vulkan, " --api", opened.wanted.cuda ? "cuda" : "vulkan");
  add(!opened.device.empty(), " --device", opened.device);
  add(opened.robust_buffers, " --robust-buffers");
  add(opened.host_visible, " --host-visible");
  add(!options.selection.lanes.empty() && (portability || system.simulated), " --lanes",
      fmt::format("{}", fmt::join(request.lanes, ",")));
  add(!options.simulates, " --no-simulate");
  add(request.run_reference, " --run-reference");
  add(options.search.has_value(), " --search", std::to_string(options.search.value_or(0)));
  add(portability, " --portability");
  add(portability && options.profile != RunOptions{}.profile, " --profile", options.profile);
  return command;
}

}  // namespace lanewise::cli
