#pragma once

// What `lanewise simulate` tells the runtimes in the program's processes.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "common/plan/case.hpp"
#include "common/plan/cost.hpp"

namespace lanewise::runtime {

// It names the run's private folder. Without it, a runtime has no device.
constexpr const char* kRunVariable = "LANEWISE_RUN";

// Who a Vulkan device says that it is made by.
struct Vendor {
  std::string_view name;
  u32 id = 0;     // PCI's
  u32 lanes = 0;  // unless others are asked for

  // Throws InputError for an unknown name.
  static const Vendor& named(std::string_view name);
};

// Which warp of which launch `trace` follows.
struct TracedLaunch {
  TracedWarp warp;
  std::string kernel = "*";  // a glob
  u64 launch = 1;            // among those of such kernels
};

struct RunSettings {
  u32 lanes = kWarpLanes;  // of a shader's subgroups
  std::string vendor = "none";
  std::string profile = "desktop";
  u64 seed = 1;
  std::vector<std::string> only;  // globs of the kernels that are watched; all, if there is none
  std::optional<u64> first;       // how many launches of each are watched
  std::string capture;            // an absolute folder, or empty
  bool validate = false;
  std::optional<TracedLaunch> traced;
  Costs limits;
  bool skips_kernels = false;  // to see whether a program's output depends on them
  bool is_weak = false;  // Loads are as stale as they may be, and an atomic's last lane goes first.

  // Whether the idioms that are notes by default are findings.
  [[nodiscard]] bool is_strict() const { return profile == "core"; }

  void write(const std::filesystem::path& folder) const;
  static RunSettings read(const std::filesystem::path& folder);
};

}  // namespace lanewise::runtime
