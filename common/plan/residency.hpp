#pragma once

#include <array>
#include <string>

#include "common/data/element.hpp"
#include "common/device.hpp"
#include "common/plan/kernel_stats.hpp"

namespace lanewise {

struct BlockNeeds {
  u64 threads = 0;
  u64 registers = 0;  // for each thread
  u64 shared_bytes = 0;
};

struct Residency {
  u64 blocks = 0;
  double percent = 0;  // of the SM's warps
  std::string limited_by;
};

// An SM of the card whose arithmetic `occupancy` shows where there is no GPU. An H200's is the
// same.
constexpr const char* kH100Name = "NVIDIA H100";
constexpr SmLimits kH100{.warps = 64,
                         .blocks = 32,
                         .registers = 65536,
                         .register_unit = 256,
                         .partitions = 4,
                         .shared_bytes = 233472,
                         .shared_unit = 128,
                         .shared_reserved = 1024};

// What a block takes of one of the SM's resources, and so how many blocks that has room for.
struct Limit {
  std::string name;
  u64 room = 0;
  u64 need = 0;
  u64 blocks = 0;
};

// By warps, registers, shared memory and block slots.
std::array<Limit, 4> limits_of(const SmLimits& sm, const BlockNeeds& block, u64 width = 32);

// How many blocks one SM holds at once, worked out by hand. Of limits that tie, it names the first
// of "warps", "registers", "shared memory" and "block slots".
Residency calculate_residency(const SmLimits& sm, const BlockNeeds& block, u64 width = 32);

// Fills in the figures that follow from a kernel's registers and shared memory, if it has them.
void add_occupancy(const SmLimits& sm, u64 threads, KernelStats& kernel);

}  // namespace lanewise
