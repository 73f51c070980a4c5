#pragma once

#include <set>

#include "runtime/cuda/abi.hpp"
#include "runtime/order/order.hpp"
#include "runtime/order/shared_pages.hpp"
#include "runtime/report/simulation.hpp"

namespace lanewise::cudart {

enum class MemoryKind { pageable, device, variable, managed, pinned, registered };

struct Block {
  MemoryKind kind = MemoryKind::device;
  sim::Range range;
  u32 flags = 0;
  bool is_freed = false;  // by a call whose turn in its stream has not come
  std::unique_ptr<runtime::SharedPages> pages;
};

// The program's memory of every kind. What the host can reach has one address on both sides.
class Allocations {
 public:
  Allocations(runtime::Simulation& simulation, runtime::Order& order)
      : simulation_(simulation), memory_(simulation.session().memory()), order_(order) {}

  // They are named for the call that this thread is making.
  Address allocate(MemoryKind kind, u64 size, u32 flags = 0);
  void register_host(sim::Range range, u32 flags);
  // For a __managed__ variable, which its module allocates.
  sim::AllocationRequest place_variable(u64 size);

  // The one that starts at `address`. Refuses any other address, and says what it is instead.
  Block& to_free(Address address, std::initializer_list<MemoryKind> kinds);
  void free(Address address);
  void free_all();

  [[nodiscard]] const Block* block_at(Address address) const;
  // An address that has strayed from the device's memory, or whose memory is freed, is a device's.
  [[nodiscard]] MemoryKind kind_at(Address address) const;
  // Refuses it unless one allocation holds all of it. `what` is "the source".
  void require_held(sim::Range range, std::string_view what) const;
  [[nodiscard]] u64 bytes_in_use() const { return bytes_in_use_; }

  // Round all that the simulator does with memory that the host can reach.
  class Access {
   public:
    explicit Access(Allocations& allocations);
    Access(const Access&) = delete;
    Access& operator=(const Access&) = delete;
    ~Access();

   private:
    Allocations& allocations_;
  };

  // Reports the values among these bytes that were made from unset memory.
  void check_leaving(sim::Range range, std::string_view by);
  // The same for what work has written where the host can read it, which counts as set from then
  // on.
  void check_written(std::span<const sim::Range> written);

 private:
  [[nodiscard]] std::string next_name();
  [[nodiscard]] std::string whereabouts(Address address) const;
  Block& share(MemoryKind kind, u64 size, bool starts_unset);

  runtime::Simulation& simulation_;
  sim::AddressSpace& memory_;
  runtime::Order& order_;
  std::map<Address, Block> blocks_;
  std::set<Address> on_host_;
  std::set<Address> registered_;
  std::set<Address> partly_unset_;
  u64 made_ = 0;
  u64 bytes_in_use_ = 0;
};

inline std::byte* on_host(Address address) { return std::bit_cast<std::byte*>(address); }

}  // namespace lanewise::cudart
