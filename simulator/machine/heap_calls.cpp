// malloc and free in a kernel.

#include <fmt/format.h>

#include "simulator/machine/machine.hpp"
#include "simulator/memory/heap.hpp"

namespace lanewise::sim {
namespace {

std::string deed_of_bad_free(const AddressSpace& memory, Address address) {
  const Allocation* const near = memory.near(address);
  if (near == nullptr)
    return fmt::format("frees the address {:#x}, which lies in no buffer", address);
  if (near->is_freed) return fmt::format("frees {}, which has been freed", near->name);
  if (near->address == address)
    return fmt::format("frees {}, which no kernel's malloc gave", near->name);
  return fmt::format("frees a pointer to byte {} of {}", static_cast<i64>(address - near->address),
                     near->name);
}

}  // namespace

void Machine::call_heap(RegisterFile& registers, const Step& step) {
  constexpr u64 kCostOfACall = 1024;
  const Instruction& call = step.instruction();
  require_order();
  check_defined(step, call.in[0], Use::address);
  usage_.work += kCostOfACall * lane_count_;
  step.lanes.for_each([&](u32 lane) {
    const u64 given = registers.tainted(call.in[0]).has(lane) ? 0 : registers.get(call.in[0], lane);
    if (call.op == Op::allocate) {
      registers.fill(call.out[0], Lanes::only(lane), grid_.heap->allocate(given));
    } else if (given != 0 && !grid_.heap->release(given)) {
      tell(&Observer::misused, step.with(Lanes::only(lane)),
           Rule{FindingKind::invalid_call, deed_of_bad_free(*grid_.memory, given),
                "Free each pointer that malloc gave, once."});
    }
  });
}

}  // namespace lanewise::sim
