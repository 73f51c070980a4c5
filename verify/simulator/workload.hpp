#pragma once

#include <deque>

#include "simulator/views/lines_run.hpp"
#include "verify/simulator/launcher.hpp"
#include "verify/simulator/touch_limit.hpp"

namespace lanewise::sim {

// A buffer with no guard bands, since every stray access is seen as it happens.
class SimulatedMemory final : public Memory {
 public:
  explicit SimulatedMemory(Storage& storage) : storage_(storage) {}

  [[nodiscard]] Layout layout() const override { return {0, storage_.size(), storage_.size()}; }
  // Poison counts as unset.
  void fill(std::byte value) override { storage_.unset(0, storage_.size(), value); }
  void write(std::size_t offset, std::span<const std::byte> bytes) override {
    storage_.write(offset, bytes);
  }
  void read(std::size_t offset, std::size_t size, const ChunkSink& sink) override {
    if (size > 0) sink(storage_.bytes(offset, size));
  }
  void generate(const Generator& contents) override { storage_.generate(contents); }

  [[nodiscard]] Storage& storage() const { return storage_; }

 private:
  Storage& storage_;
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
  // What the launches of one run have come to.
  struct Progress {
    u64 work = 0;
    bool is_partial = false;  // Some blocks did not run to their end.
    std::vector<Range> written;
    ByteSet stores;
    std::vector<std::string> printed;
    u64 calls_not_printed = 0;
  };

  void record_run();
  void weigh(Api api, const Plan& plan);
  void add_stage(const Launch& launch);
  [[nodiscard]] LaunchRequest request_for(const Stage& stage, const Progress& progress) const;
  Progress run_stages(std::vector<Observer*> views);
  void take_result(const Stage& stage, LaunchResult& result, Progress& progress);
  void check_outputs(bool is_partial);
  [[nodiscard]] std::vector<ByteRange> defined_parts(std::size_t buffer, bool or_stored,
                                                     const Progress& progress) const;
  void find_known(const Progress& progress);
  void count_written(const Progress& progress);
  void cover_lines();

  [[nodiscard]] const SimulatorOptions& options() const { return session_.options(); }

  Api api_;
  Session session_;
  PlacedBuffers placed_;
  std::deque<SimulatedMemory> memories_;
  std::unique_ptr<Launcher> launcher_;
  std::deque<Stage> stages_;
  bool lacks_memory_ = false;  // to run every block
  bool has_run_ = false;
  Schedule schedule_;
  std::optional<u64> shuffle_;
  Costs limits_;
  std::vector<Finding> excesses_;
  std::vector<std::pair<const Program*, LinesRun>> lines_run_;  // in the order of their stages
  Insight insight_;
  std::vector<Note> notes_;
};

}  // namespace lanewise::sim
