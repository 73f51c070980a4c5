#pragma once

#include "runtime/cuda/arrays.hpp"
#include "runtime/cuda/modules.hpp"
#include "runtime/cuda/streams.hpp"

namespace lanewise::cudart {

struct ReadyGraph {
  Graph graph;
  Handle source = 0;
  Clock last_launch;
};

// The simulated card, and all that the program has made on it.
struct Device {
  Device(runtime::Simulation& of_process, Modules& registered, std::recursive_mutex& mutex);

  [[nodiscard]] sim::AddressSpace& memory() { return simulation.session().memory(); }
  [[nodiscard]] Modules::Loader loader() { return {simulation.session(), allocations}; }

  // Work on memory, which is left out once the device has failed.
  Operation operation(std::function<void(const Slot&)> run);
  // Holds what has just run against unfinished work, and keeps it for later work and the host.
  void account(const Slot& slot, const runtime::Work& work, sim::Footprint footprint);

  // Throws DeviceFailed if any work has failed.
  void wait(const Clock& clock);
  void synchronize();
  // As on a GPU, the program learns of it when it next waits, and then from every call.
  void fail(Status status);
  void require_working() const;
  void reset();

  // As on a GPU, it appears when the host waits for the launch.
  void print(Moment at, std::string text);
  void at_exit();

  runtime::Simulation& simulation;
  Modules& modules;
  runtime::Order order;
  Allocations allocations;
  Queue queue;
  Streams streams;
  Textures textures{memory()};
  Handles<Graph> graphs{"graph", Status::invalid_value};
  Handles<ReadyGraph> ready_graphs{"executable graph", Status::invalid_value};

  // What the program can set and read back, and that changes no result.
  struct Preferences {
    u32 flags = 0;
    int cache = 0;
    std::map<int, u64> limits{{0, 1024}, {1, 8'650'752}, {2, 8 << 20}, {4, 2048}, {5, 64}, {6, 0}};
    std::map<Handle, std::map<int, u64>> pools;
    Handle default_pool = new_handle();
    Handle current_pool = default_pool;
  } preferences;

 private:
  void report_race(const runtime::Race& race);
  void print_finished(const Clock& known);

  std::recursive_mutex& mutex_;
  Status failure_ = Status::success;
  bool is_failure_known_ = false;
  std::deque<std::pair<Moment, std::string>> unprinted_;
  u64 unprinted_bytes_ = 0;
};

}  // namespace lanewise::cudart
