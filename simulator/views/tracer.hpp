#pragma once

#include "common/result/recording.hpp"
#include "simulator/machine/events.hpp"

namespace lanewise::sim {

// Follows one warp from line to line, with the lanes that ran each and what they stored.
class Tracer final : public Observer {
 public:
  static constexpr std::size_t kMostSteps = 2000;

  explicit Tracer(TracedWarp traced) : traced_(traced) {}

  [[nodiscard]] bool wants_steps() const override { return true; }
  [[nodiscard]] bool wants_accesses() const override { return true; }
  void launch_started(const Grid& grid) override;
  void launch_undone() override;
  void stepped(const Step& step) override;
  void accessed(const AccessEvent& event) override;

  [[nodiscard]] const std::vector<TraceStep>& steps() const { return steps_; }
  [[nodiscard]] bool was_cut_short() const { return was_cut_short_; }

 private:
  [[nodiscard]] bool follows(const Step& step) const;

  TracedWarp traced_;
  std::size_t launch_ = 0;
  std::vector<TraceStep> steps_;
  std::size_t steps_before_launch_ = 0;
  bool was_cut_short_ = false;
  // Of the last step.
  std::optional<Place> place_;
  Lanes lanes_;
  u32 pc_ = 0;
  Lanes calling_lanes_;  // those that ran the main file last
};

}  // namespace lanewise::sim
