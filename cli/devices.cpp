#include "cli/commands.hpp"
#include "common/result/json_fields.hpp"
#include "common/text.hpp"
#include "common/worker/worker.hpp"
#include "report/text/terminal.hpp"

namespace lanewise::cli {
namespace {

std::string describe_side(Api api, const Device& device, const Style& style) {
  constexpr std::size_t kIndent = 6;
  std::string text = style.paragraph(
      Tone::plain, fmt::format("{}: {}; {}", title(api), device.driver, device.compiler), 3);
  const auto line = [&](Tone tone, const std::string& words) {
    text += style.paragraph(tone, words, kIndent);
  };
  if (!device.problem.empty()) {
    line(Tone::bad, "cannot be used: " + device.problem);
    return text;
  }
  line(Tone::dim,
       fmt::format("{} lanes; {} of memory; buffers to {}; {} shared", device.subgroup_size,
                   format_bytes(device.memory_bytes), format_bytes(device.max_buffer_bytes),
                   format_bytes(device.max_shared_bytes)));
  line(Tone::dim, fmt::format("blocks to {} threads ({}); grids to {}", device.max_block_threads,
                              to_string(device.max_block), to_string(device.max_grid)));
  if (device.sm_count && device.l2_bytes) {
    line(Tone::dim,
         fmt::format("{} SMs; {} of L2", *device.sm_count, format_bytes(*device.l2_bytes)));
  }
  line(Tone::dim, join(std::vector(device.features.begin(), device.features.end())));
  if (!device.linear_lanes)
    line(Tone::warning, "probed: lanes do not follow the linear index in every block shape");
  if (device.loop_limit) {
    line(Tone::warning, fmt::format("probed: a shader's loops silently stop after {} iterations",
                                    *device.loop_limit));
  }
  return text;
}

std::string describe(const Inventory& inventory, const Style& style) {
  std::string text;
  for (std::size_t i = 0; i < inventory.devices.size(); ++i) {
    const PhysicalDevice& physical = inventory.devices[i];
    const Device& device = any_side(physical);
    if (device.is_simulated()) {
      text += style.paragraph(Tone::heading,
                              fmt::format("{}  {} (--device {})", i, device.name, device.uuid), 0);
      text += style.paragraph(Tone::plain,
                              "Runs kernels at 32 lanes and shaders at 1 to 128, on the CPU. It "
                              "finds faults, and gives no times.",
                              3);
      continue;
    }
    const bool is_default = &physical == &inventory.choose({});
    text += style.paragraph(
        Tone::heading,
        fmt::format("{}  {}{}{}", i, device.name, device.is_cpu() ? ", a CPU driver" : "",
                    is_default ? " (default)" : ""),
        0);
    text += style.paragraph(Tone::plain, "UUID: " + device.uuid, 3);
    for (const Api api : kApis) {
      if (physical[api]) text += describe_side(api, *physical[api], style);
    }
    if (physical.cuda && !physical.vulkan) {
      text +=
          style.paragraph(Tone::warning,
                          "Vulkan: missing; install the NVIDIA driver's Vulkan part, or name its "
                          "nvidia_icd.json in VK_DRIVER_FILES",
                          3);
    }
  }
  for (const Api api : kApis) {
    if (!inventory.missing[api]) continue;
    text += style.paragraph(
        Tone::warning, fmt::format("{} is missing: {}", title(api), *inventory.missing[api]), 0);
  }
  return text;
}

Json encode_inventory(const Inventory& inventory) {
  Json listed = Json::array();
  for (const PhysicalDevice& physical : inventory.devices) {
    Json& entry = listed.emplace_back(Json{{"index", listed.size()}});
    for (const Api api : kApis)
      entry[std::string(key(api))] = physical[api] ? encode(*physical[api]) : Json();
  }
  return {
      {"schema", kResultsSchema}, {"devices", listed}, {"missing", write_value(inventory.missing)}};
}

}  // namespace

ExitCode devices(const std::optional<std::string>& json) {
  require_json_writable(json);
  const Inventory inventory = Worker().survey();
  print_unless_json(json, describe(inventory, Style::of(stdout)));
  if (json) write_json(*json, encode_inventory(inventory));
  return inventory.has_hardware() ? ExitCode::passed : ExitCode::environment;
}

}  // namespace lanewise::cli
