#pragma once

#include "simulator/machine/events.hpp"

namespace lanewise::sim {

// What one thread's call of printf or debugPrintfEXT wrote.
struct Printed {
  u64 block = 0;
  u32 thread = 0;
  std::string text;
};

// Keeps the first calls of a launch, in their order, and counts the rest.
class Printer final : public Observer {
 public:
  explicit Printer(u64 most_calls) : most_calls_(most_calls) {}

  void printed(const Step& step) override;

  std::vector<Printed> take() { return std::move(calls_); }
  [[nodiscard]] u64 left_out() const { return left_out_; }

 private:
  u64 most_calls_;
  u64 left_out_ = 0;
  std::vector<Printed> calls_;
};

}  // namespace lanewise::sim
