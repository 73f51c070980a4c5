#pragma once

#include "simulator/detectors/barriers.hpp"
#include "simulator/detectors/bounds.hpp"
#include "simulator/detectors/independence.hpp"
#include "simulator/detectors/progress.hpp"
#include "simulator/detectors/races.hpp"
#include "simulator/detectors/rules.hpp"
#include "simulator/detectors/stale_reads.hpp"
#include "simulator/detectors/undefined.hpp"
#include "simulator/detectors/wraps.hpp"
#include "simulator/machine/machine.hpp"
#include "simulator/session/launch.hpp"
#include "simulator/views/stores.hpp"

namespace lanewise::sim {

// Thrown once the screen has lost a bet, and has had a while to find the others that it would lose.
struct ScreenHasLost {};

// What the cores of one attempt at a launch have in common.
struct Setting {
  const LaunchRequest& request;
  const Grid& grid;
  const SimulatorOptions& options;
  Mode mode;
  u64 blocks;  // that may run
  Conditions conditions;
};

// One machine, and all that watches it. It sends each access past the screen, and what is left to
// the check of independence and to the race detector.
class Core final : Observer {
 public:
  // `side_by_side` is null for a core that runs alone.
  Core(const Setting& setting, SideBySide* side_by_side, std::vector<Observer*> further);

  Ending run(u64 count, const std::function<u64(u64)>& block_at) {
    return machine_->run(count, block_at);
  }
  [[nodiscard]] const Machine& machine() const { return *machine_; }
  [[nodiscard]] bool has_found_anything() const { return !findings_.empty() || is_unsafe_; }
  [[nodiscard]] const std::vector<u32>& new_suspects() const { return screen_.new_suspects(); }

  // Once all have run. Throws if their blocks were not independent after all.
  static void hold_against_each_other(std::span<Core* const> cores);
  // Likewise. Adds what they did to `result`, and returns what they found.
  static Findings conclude(std::span<Core* const> cores, LaunchResult& result);

 private:
  [[nodiscard]] bool wants_accesses() const override { return races_ || independence_; }
  void accessed(const AccessEvent& event) override;
  void block_started(const Block& block) override;
  void block_ended(const Block& block, bool has_stopped) override;

  // What a real device must be spared.
  void strayed(const StrayEvent& event) override;
  void used_undefined(const Step& step, u32 lane, Use use, const Origin& origin) override;
  void missed_lanes(const Step& /*step*/, Lanes /*missing*/) override { is_unsafe_ = true; }
  void missed_threads(std::span<const Step> /*steps*/) override { is_unsafe_ = true; }
  void broke_rule(const Step& /*step*/, Lanes /*at_fault*/) override { is_unsafe_ = true; }
  void misused(const Step& /*step*/, const Rule& /*rule*/) override {
    is_unsafe_ = has_strayed_ = true;
  }

  Findings findings_;
  AccessScreen screen_;
  std::optional<Independence> independence_;
  std::optional<RaceCheck> races_;
  UndefinedCheck undefined_{findings_};
  BoundsCheck bounds_{findings_};
  BarrierCheck barriers_{findings_};
  RuleCheck rules_{findings_};
  ProgressCheck progress_{findings_};
  Printer printer_;
  std::optional<FootprintRecorder> footprint_;
  std::optional<StoreRecorder> stores_;
  std::optional<WrapCheck> wraps_;
  std::optional<StaleReads> stale_reads_;
  std::optional<Machine> machine_;

  u64 checks_since_loss_ = 0;
  bool is_unsafe_ = false;
  bool has_strayed_ = false;
  bool is_misaligned_ = false;
};

}  // namespace lanewise::sim
