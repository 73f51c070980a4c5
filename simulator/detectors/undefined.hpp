#pragma once

#include "simulator/detectors/findings.hpp"

namespace lanewise::sim {

// What became of an undefined value that lies at an offset, as in "reaches the output y[3]". It may
// also fill in the finding's buffer and index.
using DescribeUse = std::function<std::string(u64 offset, Finding& finding)>;

struct UseOfMemory {
  DescribeUse describe;
  std::function<bool(u64 offset, const Origin& origin)> matters;
  u64 element_bytes = 1;  // An element is counted once.
};

// Unset and undefined values that reach a branch, an address or an output.
class UndefinedCheck final : public Observer {
 public:
  explicit UndefinedCheck(Findings& findings) : findings_(findings) {}

  void used_undefined(const Step& step, u32 lane, Use use, const Origin& origin) override;

  // For the undefined values that launches have left there.
  void check_memory(const Window& window, const UseOfMemory& use);

 private:
  // `use` says what became of the value.
  void report(const Origin& origin, const Actor& user,
              const std::function<std::string(Finding&)>& use);

  Findings& findings_;
};

}  // namespace lanewise::sim
