#pragma once

#include <map>

#include "common/result/finding.hpp"
#include "simulator/machine/events.hpp"
#include "simulator/memory/byte_set.hpp"

namespace lanewise::sim {

// The addresses of allocations that one line of a launch touched in one way.
struct Touched {
  bool writes = false;
  bool is_atomic = false;
  std::string variable;  // what the source calls it, if that is known
  Location location;     // with no message
  ByteSet bytes;
  bool is_atomic_with_host = false;
};

// All that a launch touched, for holding it against other launches, copies and the host.
using Footprint = std::vector<Touched>;

class FootprintRecorder final : public Observer {
 public:
  explicit FootprintRecorder(const Grid& grid);

  [[nodiscard]] bool wants_accesses() const override { return true; }
  void accessed(const AccessEvent& event) override;
  void merge(const FootprintRecorder& other);
  [[nodiscard]] Footprint take();

 private:
  const Grid& grid_;
  using Site = std::tuple<u32, u32, bool, bool, TextId>;  // file, line, writes, is_atomic and name

  Touched& touched_at(u32 pc);

  std::map<Site, Touched> by_site_;
  std::vector<Touched*> by_pc_;
};

}  // namespace lanewise::sim
