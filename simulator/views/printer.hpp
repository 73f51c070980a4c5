#pragma once

#include <map>
#include <tuple>

#include "simulator/machine/events.hpp"

namespace lanewise::sim {

// What printf and debugPrintfEXT print, by launch, block and thread, whatever the schedule was.
class Printer final : public Observer {
 public:
  static constexpr std::size_t kMostLines = 1000;

  void launch_started(const Grid& /*grid*/) override { ++launch_; }
  void printed(const Step& step) override;

  [[nodiscard]] std::vector<std::string> lines() const;

 private:
  u64 launch_ = 0;
  u64 calls_ = 0;
  std::map<std::tuple<u64, u64, u32, u64>, std::string> lines_;
};

}  // namespace lanewise::sim
