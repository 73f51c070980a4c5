#include "common/check/profile.hpp"

#include <array>

#include "common/error.hpp"

namespace lanewise {
namespace {

struct Limit {
  const char* name;
  std::uint64_t desktop;
  std::uint64_t core;
};

constexpr std::array<Limit, 16> kLimits{{
    {"maxComputeWorkGroupInvocations", 1024, 128},
    {"maxComputeWorkGroupSize[0]", 1024, 128},
    {"maxComputeWorkGroupSize[1]", 1024, 128},
    {"maxComputeWorkGroupSize[2]", 64, 64},
    {"maxComputeWorkGroupCount[0]", kPortableGrid, kPortableGrid},
    {"maxComputeWorkGroupCount[1]", kPortableGrid, kPortableGrid},
    {"maxComputeWorkGroupCount[2]", kPortableGrid, kPortableGrid},
    {"maxComputeSharedMemorySize", 32768, 16384},
    {"maxPushConstantsSize", 128, 128},
    {"maxPerStageDescriptorStorageBuffers", 31, 4},
    {"maxPerStageDescriptorUniformBuffers", 15, 12},
    {"maxBoundDescriptorSets", 8, 4},
    {"maxStorageBufferRange", 1073741820, 134217728},
    {"maxUniformBufferRange", 65536, 16384},
    {"minStorageBufferOffsetAlignment", 64, 256},
    {"minUniformBufferOffsetAlignment", 256, 256},
}};

Profile make_profile(std::string name, std::uint64_t Limit::*column) {
  Profile profile{std::move(name)};
  for (const Limit& limit : kLimits) profile.limits[limit.name] = limit.*column;
  return profile;
}

}  // namespace

const Profile& Profile::named(const std::string& name) {
  static const std::array all{make_profile("desktop", &Limit::desktop),
                              make_profile("core", &Limit::core)};
  for (const Profile& profile : all) {
    if (profile.name == name) return profile;
  }
  throw InputError("--profile cannot be '{}'; it takes desktop or core", name);
}

std::vector<Finding> Profile::exceeded_by(const Demands& demands) const {
  std::vector<Finding> findings;
  for (const auto& [limit, needed] : demands.limits) {
    if (!asks_more(limit, needed, limits.at(limit))) continue;
    findings.push_back({.kind = FindingKind::over_limit,
                        .message = fmt::format("it needs a {} of {}, and the {} profile has {}",
                                               limit, needed, name, limits.at(limit))});
  }
  return findings;
}

}  // namespace lanewise
