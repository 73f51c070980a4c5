#pragma once

#include <optional>
#include <string>

#include "common/data/image.hpp"
#include "common/device.hpp"
#include "common/result/finding.hpp"
#include "simulator/program/instruction.hpp"

namespace lanewise::sim {

constexpr u32 kNone = ~u32{0};

// The two kinds of memory that a fence can order, to be joined with |.
constexpr u8 kSharedMemory = 1;
constexpr u8 kBufferMemory = 2;
constexpr u8 kBothMemories = kSharedMemory | kBufferMemory;

// What a fence, a barrier or an atomic orders.
struct Sync {
  Scope scope = Scope::thread;
  u8 memory = 0;
  bool acquires = false;
  bool releases = false;
  bool makes_available = false;  // Vulkan's, for accesses that do not do so themselves
  bool makes_visible = false;
  bool is_total = false;   // All fences of its scope fall in one order: GLSL's, and PTX's fence.sc.
  bool same_place = true;  // All threads of a barrier must wait at the same instruction.
  bool waits = true;       // At PTX's bar.arrive a warp is only counted, and goes on.
  TextId name{};           // what the source calls it
};

enum class Space : u8 { buffer, shared, local, constant };

// A variable in memory, or a shader's binding.
struct Region {
  std::string name;
  Space space = Space::buffer;
  u64 size = 0;              // for a local one, each thread's
  Bytes contents;            // if it is shorter, the rest is unset
  bool is_stack = false;     // It is never unset, which would cost more than it finds.
  u32 argument = kNone;      // if set, the launch supplies its memory
  bool is_reserved = false;  // for CUDA's own library, which may rely on more than PTX promises
  bool is_dynamic = false;   // shared memory whose size the launch gives
};

// Every allocation and region has a range of addresses of its own, far from the others, so that a
// stray address is known by what it strayed from. A shared address fits 32 bits. The host's own
// addresses lie below them all.
constexpr u64 kRangeBits = 40;
constexpr u64 kSharedRangeBits = 21;
constexpr u64 kMostRanges = 2000;  // of a program's regions
constexpr u32 kMostAllocations = 1 << 21;
constexpr u64 kSharedWindow = kMostRanges << kRangeBits;

// The first range of a space. Its regions have theirs, and then its allocations.
constexpr u64 first_range_of(Space space) {
  return space == Space::local    ? 2 * kMostRanges
         : space == Space::buffer ? 3 * kMostRanges
                                  : 4 * kMostRanges + kMostAllocations;
}
constexpr u64 address_of_region(Space space, u64 region) {
  if (space == Space::shared) return kSharedWindow + ((region + 1) << kSharedRangeBits);
  return (first_range_of(space) + region) << kRangeBits;
}
constexpr u64 address_of_allocation(Space space, u64 number) {
  return address_of_region(space, kMostRanges + number);
}

// What a load, a store or a query does with the image whose handle is in[0]. A load gives four
// channels. Coordinates and the level are floats where a sampler is needed, and otherwise integers.
struct ImageUse {
  enum class Kind : u8 {
    none,
    texel,
    sample,
    gather,
    size,     // gives the width, height, depth, layers and levels
    address,  // gives a texel's, and whether the value there is undefined for lying outside
  };
  enum class Outside : u8 { is_dropped, clamps, traps };

  // Where the operands start.
  static constexpr std::size_t kCoordinates = 2;
  static constexpr std::size_t kLayer = 5;
  static constexpr std::size_t kLevel = 6;
  static constexpr std::size_t kOffsets = 7;
  static constexpr std::size_t kValues = 10;  // a store's four, or a sample's two gradients

  Kind kind = Kind::none;
  u8 dimensions = 0;
  bool is_layered = false;
  u8 component = 0;  // of a gather
  // What a shader declares.
  bool is_buffer = false;
  bool has_integers = false;
  // Of a kernel's surface.
  u8 bytes = 0;
  Outside outside = Outside::is_dropped;
  const TexelFormat* format = nullptr;  // if a shader names it

  [[nodiscard]] bool needs_sampler() const { return kind == Kind::sample || kind == Kind::gather; }
  explicit operator bool() const { return kind != Kind::none; }
};

// The place of an access is in[0] + in[1] x stride + offset: in a region, or else an address.
struct Access {
  u32 region = kNone;
  u64 offset = 0;
  u64 stride = 0;
  u64 count = 0;      // if not 0, in[1] must be less
  u32 alignment = 1;  // that an address must have

  bool is_atomic = false;
  bool is_volatile = false;          // CUDA's, which is atomic but for a warp's own shared memory
  bool is_atomic_with_host = false;  // It has PTX's system scope.
  // It is atomic, volatile or coherent, so a loop may wait for it to change.
  bool may_poll = false;
  Scope scope = Scope::device;  // the threads that it is atomic with, or coherent with
  bool is_private = false;      // Nothing but the end of the launch orders it with another thread.
  Sync sync;                    // of an atomic
  u32 unused_parts = 0;         // of a load: a bit for each that nothing reads

  bool is_bound = false;  // Its address is that of one of an array of buffers.
  bool is_texel = false;  // It is Op::query_image's, which has judged it already.
  ImageUse image;

  // What the source calls it: `name`, or with an `element` size, name[(place - first) / element].
  TextId name{};
  u64 first = 0;
  u64 element = 0;
  u64 column = 0;  // In an array of arrays, the size that the second index counts in.
};

inline bool is_stray(const Access& access, u64 offset) {
  return access.region != kNone && (offset & kStrayOffset) != 0;
}

// Without the access's own `offset`.
inline u64 offset_in(const Access& access, u64 base, u64 index) {
  if (is_stray(access, base)) return base;
  if (access.count != 0 && index >= access.count) return kStrayOffset | access.count << 32 | index;
  return base + index * access.stride;
}

// Which lane holds what: every `width`th element, counted by rows or by columns, or as PTX says.
enum class MatrixLayout : u8 { by_rows, by_columns, as_mma };

// A matrix as PTX's mma spreads it over a warp, in blocks of 8 lines by 4 runs, a run to each lane.
// A line is a row, or for the matrix b a column.
struct MmaFragment {
  u32 lines = 0;
  u32 length = 0;
  u32 run = 0;
  bool is_b = false;

  // Its place among a lane's elements, and that lane.
  [[nodiscard]] std::pair<u32, u32> holder(u32 line, u32 along) const {
    const u32 block = is_b ? line / 8 * (length / run / 4) + along / run / 4
                           : along / run / 4 * (lines / 8) + line / 8;
    return {block * run + along % run, line % 8 * 4 + along / run % 4};
  }
};

struct MatrixProduct {
  u32 m = 0;
  u32 n = 0;
  u32 k = 0;
  Scalar a = Scalar::f16;
  Scalar b = Scalar::f16;
  Scalar c = Scalar::f16;
  MatrixLayout layout = MatrixLayout::by_rows;
};

// A breach reads "FILE:LINE: THREAD of BLOCK <deed>. <cure>", and what the lanes did follows the
// deed of a rule on several of them.
struct Rule {
  FindingKind kind = FindingKind::undefined;
  std::string deed;  // For Op::require, it may have a {} for in[1].
  std::string cure;
};

struct Place {
  u32 file = 0;
  u32 line = 0;
  u32 caller = 0;  // the place of the call that it was inlined at, if any
  u32 part = 0;    // of its line: a column, or the how-manieth block of the module on it

  auto operator<=>(const Place&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

struct SourceFile {
  std::string name;
  std::string text;  // empty if it is not known
  bool is_disassembly = false;
};

// The basic block at `pc` holds code of that place, or did before it was simplified.
struct LineMark {
  u32 pc = 0;
  u32 place = 0;
  bool is_jump = false;
};

// What a lane is told when its block starts.
enum class BuiltIn : u8 {
  thread_x,
  thread_y,
  thread_z,
  block_x,
  block_y,
  block_z,
  grid_x,
  grid_y,
  grid_z,
  threads_x,  // of a block
  threads_y,
  threads_z,
  dynamic_shared_bytes,
  workspace_high,  // The halves of the address where a cooperative launch's blocks meet, or 0.
  workspace_low,
  lane,
  subgroup,
  subgroups,
};

enum class MemoryModel : u8 {
  glsl,  // A barrier passes on what a fence before it released, with no second fence.
  vulkan,
  cuda,  // Lanes are scheduled apart, and wait for those that their mask names.
};

struct Program {
  std::string name;
  MemoryModel model = MemoryModel::glsl;
  bool is_hlsl = false;           // or Slang
  std::vector<Instruction> code;  // so ordered that lanes meet again if the hindmost always runs

  u32 rows = 2;
  std::vector<std::pair<Register, u64>> constants;
  std::vector<std::pair<Register, BuiltIn>> built_ins;

  std::vector<Region> regions;
  std::vector<Access> accesses;
  std::vector<Sync> syncs;
  std::vector<MatrixProduct> products;
  std::vector<Rule> rules;
  std::vector<std::string> texts{""};
  std::vector<SourceFile> files;
  std::vector<Place> places{{}};
  std::vector<LineMark> marks;  // but for code that constants leave no way to

  // Whether another way to compute floats, or to form subgroups, could change what it does.
  bool has_float_choices = false;
  bool uses_subgroups = false;
  bool uses_matrices = false;
  bool uses_subgroups_in_switch = false;

  [[nodiscard]] bool is_cuda() const { return model == MemoryModel::cuda; }

  [[nodiscard]] const std::string& text(TextId id) const { return texts[static_cast<u32>(id)]; }

  // What an instruction's immediate leads to.
  [[nodiscard]] const std::string& text_of(const Instruction& at) const {
    return text(at.get<TextId>());
  }
  [[nodiscard]] const Access& access_of(const Instruction& at) const {
    return accesses[index_in<AccessId>(at)];
  }
  [[nodiscard]] Access& access_of(const Instruction& at) {
    return accesses[index_in<AccessId>(at)];
  }
  [[nodiscard]] const Sync& sync_of(const Instruction& at) const {
    return syncs[index_in<SyncId>(at)];
  }
  [[nodiscard]] const MatrixProduct& product_of(const Instruction& at) const {
    return products[index_in<ProductId>(at)];
  }
  [[nodiscard]] const Rule& rule_of(const Instruction& at) const {
    return rules[index_in<RuleId>(at)];
  }

  template <class Id>
  static u32 index_in(const Instruction& at) {
    return static_cast<u32>(std::get<Id>(at.immediate));
  }
};

}  // namespace lanewise::sim
