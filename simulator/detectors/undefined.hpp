#pragma once

#include "simulator/detectors/findings.hpp"

namespace lanewise::sim {

// Unset and undefined values that reach a branch, an address or an output.
class UndefinedCheck final : public Observer {
 public:
  explicit UndefinedCheck(Findings& findings) : findings_(findings) {}

  void used_undefined(const Step& step, u32 lane, Use use, const Origin& origin) override;

  // After the last launch. Only the first `bytes` of the buffer count.
  void check_output(const Buffer& buffer, const Storage& storage, std::size_t bytes);

 private:
  // `use` says what became of the value.
  void report(const Origin& origin, const Actor& user,
              const std::function<std::string(Finding&)>& use);

  Findings& findings_;
};

}  // namespace lanewise::sim
