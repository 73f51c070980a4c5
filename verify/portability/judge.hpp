#pragma once

#include "common/check/profile.hpp"
#include "verify/portability/calls.hpp"

namespace lanewise {

// Gives a case's portability verdict, from what the simulator found and from every subgroup width
// that this machine has, each in a worker of its own.
class PortabilityJudge {
 public:
  // Without `uses_hardware`, the simulator's word is all.
  PortabilityJudge(const Profile& profile, DeviceOptions options, bool uses_hardware)
      : profile_(profile), options_(std::move(options)), is_open_(!uses_hardware) {}

  // `simulated` is empty if the simulator was left out.
  Portability judge(const Case& request, Variations simulated, Worker::Seconds timeout);

 private:
  struct WidthWorker {
    u32 width;
    Device device;
    Worker worker;
  };

  void open_workers();

  const Profile& profile_;
  DeviceOptions options_;
  bool is_open_;
  std::vector<WidthWorker> workers_;
  std::vector<std::string> gaps_;  // why some widths cannot be had
};

// The verdict from what each width found, and from `others`, which is about them all.
Portability combine(const std::vector<WidthRun>& runs, Portability others, const Profile& profile);

}  // namespace lanewise
