// The part of running a launch that differs between the languages: compiling, and its arguments.
#pragma once

#include "common/backend/backend.hpp"
#include "simulator/session/session.hpp"

namespace lanewise::sim {

// A plan's buffers, in a session.
struct PlacedBuffers {
  std::span<const Buffer> buffers;
  std::vector<Range> ranges;

  [[nodiscard]] Range range_of(std::string_view name) const {
    return ranges[index_of(buffers, name)];
  }
};

// A launch that is ready to run.
struct Stage {
  LaunchRequest request;
  KernelStats stats;
  std::vector<std::pair<Address, Range>> copies;  // to the first, before it runs
  std::vector<Address> variables;                 // of its module, that it could write
  std::set<std::size_t> reached;                  // the buffers that it is given

  u64 address_of(const Pointer& pointer, const PlacedBuffers& placed) {
    if (pointer.buffer.empty()) return 0;
    reached.insert(index_of(placed.buffers, pointer.buffer));
    return placed.range_of(pointer.buffer).address + pointer.offset;
  }
};

// Serves one workload, and lowers each of its programs once.
class Launcher {
 public:
  virtual ~Launcher() = default;

  // The request has its sizes already. Gives it its kernel, its lanes and its arguments.
  virtual void prepare(const Launch& launch, const PlacedBuffers& placed, Stage& stage) = 0;
  // Before each run of the whole plan.
  virtual void reset() {}
};

std::unique_ptr<Launcher> make_shader_launcher(Session& session);
std::unique_ptr<Launcher> make_kernel_launcher(Session& session);

}  // namespace lanewise::sim
