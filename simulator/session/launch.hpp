#pragma once

#include <variant>

#include "simulator/machine/conditions.hpp"
#include "simulator/session/kernel.hpp"
#include "simulator/views/footprint.hpp"
#include "simulator/views/printer.hpp"

namespace lanewise::sim {

// A kernel's parameter or a shader's push constants are bytes, and a shader's binding is either.
using LaunchArgument = std::variant<Bytes, Range>;

// When a launch runs only some of its blocks: the first, the last, the edges of each axis, and
// seeded others. What the rest would have written is then unknown, which is no finding.
struct Sampling {
  u64 budget = 0;                  // No further block starts after this much work.
  std::optional<u64> most_blocks;  // A launch of more is sampled though it would fit its budget.
  bool is_needed = false;          // The caller knows that it would not fit.
  bool follows_a_sample = false;   // so that it may meet unknown values, even if it is run whole
  u64 first_block = 0;
  std::vector<Address> writable;  // the allocations that it could write
};

struct LaunchRequest {
  std::shared_ptr<const Kernel> kernel;
  Dim3 grid;
  Dim3 block;
  u64 shared_bytes = 0;  // a kernel's dynamic shared memory

  // A kernel's parameters; or a shader's bindings, in the order of its interface, and then its push
  // constants. An image, a sampler or an array of buffers is the bytes of its handles.
  std::vector<LaunchArgument> arguments;

  LaneOrder lanes = LaneOrder::by_rows;
  Schedule schedule = Schedule::forward;
  std::optional<u64> shuffle;   // a seed for the order in which blocks start
  Dim3 first_block{0, 0, 0};    // as vkCmdDispatchBase gives it
  bool is_cooperative = false;  // Its blocks may wait for one another at the grid's barrier.
  bool robust_buffers = false;
  bool is_watched = true;  // If not, it only runs, and nothing but a trap or a hang is a finding.
  bool records_footprint = false;
  bool records_stores = false;
  bool follows_wraps = false;  // of 32-bit indices, which is slow, and matters only past 4 GiB

  u64 most_printed = 1 << 20;  // calls

  u64 budget = kNoBudget;            // of work, in units of about one lane's instruction
  std::optional<Sampling> sampling;  // Without it, a launch past its budget is given up.

  // They hear of everything in order, so the launch then runs on one core.
  std::vector<Observer*> observers;
  u32 most_cores = 0;  // 0 for all
};

struct LaunchResult {
  Ending ending = Ending::finished;
  // For `given_up`: an Unsupported that names what is not covered, or an OverBudget.
  std::exception_ptr cause;

  std::vector<Finding> findings;  // those that the session had not seen before
  bool is_unsafe = false;         // It could crash or hang a real device.
  // A device would fault: an address was in no allocation, or else misaligned.
  bool has_strayed = false;
  bool is_misaligned = false;

  u64 blocks_run = 0;
  Usage usage;
  std::vector<Printed> printed;  // in the order of the calls
  u64 calls_not_printed = 0;
  std::vector<Range> written;  // in whole pages, so more than it wrote
  Footprint footprint;
  ByteSet stores;                    // the addresses of allocations that it wrote
  std::vector<u8> entered;           // as Machine::entered
  std::vector<Finding> stale_reads;  // each with its store and its load
};

}  // namespace lanewise::sim
