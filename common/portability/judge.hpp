#pragma once

#include <string>
#include <vector>

#include "common/portability/profile.hpp"
#include "common/worker/worker.hpp"

namespace lanewise {

// Runs cases at every subgroup width that this machine has, each width in a worker of its own.
class PortabilityJudge {
 public:
  PortabilityJudge(const Profile& profile, const RigOptions& options);

  Portability judge(const Case& request, Worker::Seconds timeout);

 private:
  struct Bench {
    u32 width;
    Worker worker;
  };

  void add_bench(const Device& device, u32 width, RigOptions options);

  const Profile& profile_;
  std::vector<Bench> benches_;
  std::vector<std::string> gaps_;  // why some widths cannot be had
};

// The verdict from what each width found.
Portability combine(const std::vector<Portability>& parts, const Profile& profile);

}  // namespace lanewise
