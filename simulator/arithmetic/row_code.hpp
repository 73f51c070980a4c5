#pragma once

// Computations on whole rows of lanes, with the host's vector unit. Each gives exactly the bits
// that `evaluate` gives.

#include <span>

#include "simulator/arithmetic/places.hpp"
#include "simulator/program/program.hpp"

namespace lanewise::sim {

// A row holds a multiple of this many lanes, which is that of the widest vector unit.
constexpr u32 kRowLanes = 16;
constexpr u32 kLongestRow = 128;
constexpr u32 row_stride(u32 width) { return (width + kRowLanes - 1) / kRowLanes * kRowLanes; }

// A bit for each lane of a row.
using LaneBits = std::array<u64, kLongestRow / 64>;

// Room for any row. A wide register's lanes take two words each.
struct alignas(64) Row : std::array<u32, std::size_t{2} * kLongestRow> {};

// A computation, ready to run on every lane of a row. `out` may be an operand.
struct RowCode {
  // False, with nothing done, only for an undefined_if whose condition holds in some lane.
  using Run = bool (*)(u32* out, const u32* a, const u32* b, const u32* c, const RowCode& code);

  bool operator()(u32* out, const u32* a, const u32* b, const u32* c) const {
    return run(out, a, b, c, *this);
  }

  Run run = nullptr;
  u32 lanes = 0;

  // What lets one piece of code serve types of several sizes.
  u32 spare = 0;               // how many bits of a lane lie above a signed operand
  u64 mask = 0;                // of the result
  u64 sign = 0;                // a float's sign bit, or for an unsigned integer its lane's top bit
  u64 highest = 0;             // magnitude of a float that is a number
  u64 least_kept = 0;          // magnitude of a float that is not flushed
  std::array<u32, 4> truth{};  // of a comparison, if less, equal, greater or unordered

  const Instruction* instruction = nullptr;
  const Access* access = nullptr;  // of an offset_of
};

// What is compiled once for each instruction set.
struct VectorUnit {
  const char* name;

  // Null for what it has no code for.
  RowCode::Run (*choose)(const RowCode& code);

  LaneBits (*nonzero)(const u32* row, u32 lanes);

  // Each is for a narrow row, and then for a wide one. `blend` copies the chosen lanes. So does
  // `spread`, which gives the others the value of the lane `model`.
  std::array<void (*)(u32* out, const u32* row, LaneBits chosen, u32 lanes), 2> blend;
  std::array<void (*)(u32* out, const u32* row, LaneBits chosen, u32 lanes, u32 model), 2> spread;

  // c += a b, by rows. Each product is rounded, and they are added in order. n is a multiple of 8.
  void (*multiply)(const double* a, const double* b, double* c, u32 m, u32 n, u32 k);

  // False if the chosen lanes lie too far apart, or an index is out of range.
  bool (*find_places)(const Addressing& from, LaneBits chosen, u32 lanes, Places& places);

  // Each is for numbers of 1, 2, 4 and 8 bytes, and the last has a wide row. `room` is how many
  // bytes from the lowest place on exist. `scatter` returns the lanes that changed a byte; they
  // store in order, so the last one wins.
  std::array<void (*)(const std::byte* lowest, u64 room, const Places& places, LaneBits chosen,
                      u32 lanes, u32* row),
             4>
      gather;
  std::array<LaneBits (*)(std::byte* lowest, const Places& places, LaneBits chosen, u32 lanes,
                          const u32* row),
             4>
      scatter;
};

// Those that this processor has, from the widest. The last runs anywhere.
std::span<const VectorUnit* const> vector_units();
inline const VectorUnit& widest_vector_unit() {
  static const VectorUnit& widest = *vector_units().front();
  return widest;
}

// `instruction` and `access` must outlive it. `lanes` is a multiple of kRowLanes.
RowCode row_code(const Instruction& instruction, u32 lanes, const Access* access = nullptr,
                 const VectorUnit& unit = widest_vector_unit());

// What one lane gives, worked out with no vector unit.
u64 evaluate_lane(const RowCode& code, const std::array<const u32*, 3>& in, std::size_t lane);

// The code for whatever is too rare to have its own.
bool run_lane_by_lane(u32* out, const u32* a, const u32* b, const u32* c, const RowCode& code);

}  // namespace lanewise::sim
