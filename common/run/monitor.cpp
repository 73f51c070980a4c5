#include "common/run/monitor.hpp"

#include <utility>

#include "common/error.hpp"

namespace lanewise {
namespace {

// As nvml.h declares them, which is not needed to build.
struct NvmlViolation {
  u64 reference_time;
  u64 nanoseconds;
};

constexpr int kNvmlTooSmall = 7;
constexpr int kNvmlNoFunction = 13;
constexpr std::array<u64, 2> kThrottleReasons{0x4 | 0x80, 0x20 | 0x40};
constexpr std::array kThrottleCauses{"power", "temperature"};  // in the order of NVML's policies

}  // namespace

// An older driver's NVML lacks some functions.
template <class... Args>
int Monitor::ask(const char* function, Args... args) const {
  return nvml_->has(function) ? nvml_->function<int(Args...)>(function)(args...) : kNvmlNoFunction;
}

Monitor::Monitor(const std::string& uuid) {
  try {
    nvml_.emplace("libnvidia-ml.so.1");
  } catch (const Unsupported&) {
    return;
  }
  if (ask("nvmlInit_v2") == 0) ask("nvmlDeviceGetHandleByUUID", ("GPU-" + uuid).c_str(), &device_);
}

std::vector<std::string> Monitor::take_disturbances() {
  std::vector<std::string> found;
  if (device_ == nullptr) return found;

  // The counters cover the whole time, but not every GPU keeps them.
  u64 reasons_now = 0;
  ask("nvmlDeviceGetCurrentClocksEventReasons", device_, &reasons_now);
  for (std::size_t cause = 0; cause < kThrottleCauses.size(); ++cause) {
    NvmlViolation total{};
    ask("nvmlDeviceGetViolationStatus", device_, static_cast<int>(cause), &total);
    if (std::exchange(throttled_ns_.at(cause), total.nanoseconds) < total.nanoseconds ||
        (reasons_now & kThrottleReasons.at(cause)) != 0) {
      found.push_back(
          fmt::format("the GPU lowered its clocks to limit its {}", kThrottleCauses.at(cause)));
    }
  }

  // Only their number is of use: in a container, their ids are the host's.
  unsigned processes = 0;
  const int status = ask("nvmlDeviceGetComputeRunningProcesses_v3", device_, &processes,
                         static_cast<void*>(nullptr));
  if (status == kNvmlTooSmall && processes > 1)
    found.emplace_back("another process was using the GPU");
  return found;
}

}  // namespace lanewise
