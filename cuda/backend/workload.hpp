#pragma once

#include <deque>
#include <functional>

#include "common/backend/backend.hpp"
#include "common/backend/pass_names.hpp"
#include "cuda/backend/images.hpp"
#include "cuda/backend/memory.hpp"

namespace lanewise::cuda {

// Buffers, and steps that each queue some work on the context's stream.
class StreamWorkload final : public Workload {
 public:
  StreamWorkload(Context& context, std::span<const Buffer> buffers);

  void add_launch(const Launch& launch);
  void add_step(std::function<void()> step) { steps_.push_back(std::move(step)); }

  // A step that comes before the others, and is not timed.
  void add_set_up(std::function<void()> step) { set_up_ = std::move(step); }

  // These change when the workload is relocated.
  [[nodiscard]] std::byte* address(std::string_view buffer) const;
  [[nodiscard]] std::vector<std::byte*> addresses() const;

  Memory& memory(std::size_t buffer) override { return memories_.at(buffer); }
  std::vector<Finding> run() override;
  void checkpoint() override;
  void relocate() override;
  std::vector<double> time(std::size_t samples, Workload* prelude,
                           std::span<const std::size_t> splits) override;
  [[nodiscard]] std::vector<KernelStats> stats() const override { return stats_; }
  [[nodiscard]] std::vector<Note> notes() const override { return notes_; }

 private:
  void queue() const;
  void queue_constant(std::byte* variable, std::size_t buffer);

  Context& context_;
  std::vector<Buffer> buffers_;
  std::deque<DeviceMemory> memories_;
  Images images_{context_, [this](std::string_view buffer) { return address(buffer); }};
  std::vector<std::function<void()>> steps_;
  std::function<void()> set_up_ = [] {};
  std::vector<std::function<void()>> rebindings_;  // each gives a step its new addresses
  std::vector<KernelStats> stats_;
  std::vector<Note> notes_;
  PassNames passes_;
  std::map<std::byte*, std::size_t> constants_;  // the buffer last copied to each variable
};

}  // namespace lanewise::cuda
