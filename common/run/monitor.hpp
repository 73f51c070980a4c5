#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "common/data/element.hpp"
#include "common/io/shared_library.hpp"

namespace lanewise {

// Watches an NVIDIA GPU through NVML, which comes with the driver. Of any other it sees nothing.
class Monitor {
 public:
  explicit Monitor(const std::string& uuid);

  // What has held the GPU back since the last call.
  std::vector<std::string> take_disturbances();

 private:
  template <class... Args>
  int ask(const char* function, Args... args) const;

  std::optional<SharedLibrary> nvml_;
  void* device_ = nullptr;
  std::array<u64, 2> throttled_ns_{};  // for power, and for heat
};

}  // namespace lanewise
