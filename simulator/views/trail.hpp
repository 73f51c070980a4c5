#pragma once

#include "common/backend/observations.hpp"
#include "simulator/machine/events.hpp"

namespace lanewise::sim {

// Records each thread's results, branches and accesses, to find where two runs part.
class TrailRecorder final : public Observer {
 public:
  explicit TrailRecorder(Observations& into) : into_(into) {}

  [[nodiscard]] bool wants_steps() const override { return true; }
  [[nodiscard]] bool wants_accesses() const override { return true; }
  void launch_started(const Grid& grid) override;
  void launch_undone() override;
  void stepped(const Step& step) override;
  void accessed(const AccessEvent& event) override;

 private:
  u32 line_at(const Program& program, u32 pc);
  // Its value is a digest of `seed` and the lane's `values`.
  void add(const Step& step, u32 pc, u32 lane, TrailStep::Kind kind,
           std::span<const Register> values, u64 seed = 0);

  Observations& into_;
  u32 launch_ = 0;
  std::size_t steps_before_launch_ = 0;
  std::vector<u32> lines_;  // by pc; kNone until it is needed
};

}  // namespace lanewise::sim
