#pragma once

#include <string>
#include <vector>

#include "common/check/profile.hpp"
#include "common/worker/worker.hpp"

namespace lanewise {

// Runs cases at every subgroup width that this machine has, each width in a worker of its own.
class PortabilityJudge {
 public:
  PortabilityJudge(const Profile& profile, const DeviceOptions& options);

  Portability judge(const Case& request, Worker::Seconds timeout);

 private:
  struct WidthWorker {
    u32 width;
    Worker worker;
  };

  void add_worker(const Device& device, u32 width, DeviceOptions options);

  const Profile& profile_;
  std::vector<WidthWorker> workers_;
  std::vector<std::string> gaps_;  // why some widths cannot be had
};

// The verdict from what each width found.
Portability combine(const std::vector<Portability>& parts, const Profile& profile);

}  // namespace lanewise
