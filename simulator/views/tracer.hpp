#pragma once

#include "simulator/views/traced_values.hpp"

namespace lanewise::sim {

// Follows one warp from line to line, with the lanes that ran each and the values that they made.
class Tracer final : public Observer {
 public:
  static constexpr std::size_t kMostSteps = 2000;  // with its loops folded

  explicit Tracer(TracedWarp traced) : traced_(traced) {}

  [[nodiscard]] bool wants_steps() const override { return true; }
  [[nodiscard]] bool wants_accesses() const override { return true; }
  void launch_started(const Grid& grid) override;
  void launch_undone() override;
  void block_ended(const Block& block, bool has_stopped) override;
  void stepped(const Step& step) override;
  void accessed(const AccessEvent& event) override;

  [[nodiscard]] std::vector<TraceStep> steps() const;
  [[nodiscard]] std::vector<TracedFile> files() const;
  [[nodiscard]] bool was_cut_short() const { return was_cut_short_; }

 private:
  struct Loop {
    u32 first = 0;
    u32 last = 0;
    u64 round = 1;
  };

  [[nodiscard]] bool follows(const Step& step) const;
  void count_rounds(u32 pc);
  void start_step(const Step& step, const Place& place);
  void end_step(const Block& block);
  void add_value(TracedValue value);

  TracedWarp traced_;
  std::size_t launch_ = 0;
  const Grid* grid_ = nullptr;
  std::vector<TraceStep> earlier_;  // of the launches before this one
  std::vector<TraceStep> steps_;
  std::map<std::string, std::string> texts_;  // of the files that it has been in
  u64 kept_rounds_ = 32;
  bool was_cut_short_ = false;
  TracedValues values_;

  std::map<u32, u32> loop_ends_;  // by where each starts
  std::vector<Loop> loops_;       // that the warp is in
  bool has_looped_ = false;       // since the last step

  // Of the last step.
  std::optional<Place> place_;
  Lanes lanes_;
  Lanes calling_lanes_;        // those that ran the main file last
  bool is_in_header_ = false;  // whose lines count as the one that called it
};

}  // namespace lanewise::sim
