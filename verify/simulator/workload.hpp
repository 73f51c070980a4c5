#pragma once

#include "simulator/detectors/undefined.hpp"
#include "simulator/machine/machine.hpp"
#include "verify/simulator/launcher.hpp"

namespace lanewise::sim {

// A buffer with no guard bands, since every stray access is seen as it happens.
class SimulatedMemory final : public Memory {
 public:
  explicit SimulatedMemory(std::size_t size) : storage_(size) {}

  [[nodiscard]] Layout layout() const override { return {0, storage_.size(), storage_.size()}; }
  // Poison counts as unset.
  void fill(std::byte value) override { storage_.unset(0, storage_.size(), value); }
  void write(std::size_t offset, std::span<const std::byte> bytes) override {
    storage_.write(offset, bytes);
  }
  void read(std::size_t offset, std::size_t size, const ChunkSink& sink) override {
    if (size > 0) sink(storage_.bytes().subspan(offset, size));
  }

  [[nodiscard]] Storage& storage() { return storage_; }

 private:
  Storage storage_;
};

// One side of a plan, with every detector watching. The first run follows the variation's schedule,
// and is the one that is recorded. A later one takes threads in another order.
class SimulatedWorkload final : public Workload {
 public:
  SimulatedWorkload(Api api, const Device& device, const SimulatorOptions& options,
                    const Plan& plan);

  Memory& memory(std::size_t buffer) override { return memories_[buffer]; }
  std::vector<Finding> run() override;
  void checkpoint() override {}
  std::vector<double> time(std::size_t samples, Workload* prelude,
                           std::span<const std::size_t> splits) override;
  [[nodiscard]] std::vector<KernelStats> stats() const override;
  [[nodiscard]] std::vector<Note> notes() const override { return notes_; }
  [[nodiscard]] const Insight* insight() const override { return &insight_; }

 private:
  void require_within_budget(Api api, const Plan& plan) const;
  void add_stage(const Launch& launch);
  std::vector<Finding> run_with(std::vector<Observer*> observers);
  bool run_stages(const std::vector<Observer*>& observers, Usage& usage);
  [[nodiscard]] bool source_is_free_of_races() const;
  void check_outputs(UndefinedCheck& check);

  Device device_;
  SimulatorOptions options_;
  std::span<const Buffer> buffers_;
  std::span<const Pass> passes_;
  std::deque<SimulatedMemory> memories_;
  std::unique_ptr<Launcher> launcher_;
  std::deque<Stage> stages_;
  bool has_run_ = false;
  Insight insight_;
  std::vector<Note> notes_;
};

}  // namespace lanewise::sim
