#include "runtime/vulkan/mapped_memory.hpp"

namespace lanewise::runtime::icd {
namespace {

constexpr u32 kUnsetMark = 0xffa5c3e9;  // a NaN, as a float and in its upper half

// Looking for the mark takes time, so what is larger or older than this counts as set.
constexpr u64 kLargestMarked = 16 << 20;
constexpr u32 kSubmissionsMarked = 16;

}  // namespace

sim::Address MappedMemory::allocate(std::string name, u64 size) {
  auto pages = std::make_unique<SharedPages>(size);
  sim::AddressSpace& memory = simulation_.session().memory();
  const sim::Address address =
      memory.allocate({.name = std::move(name), .size = size, .bytes = pages->for_simulator()});
  const u64 words = size / sizeof kUnsetMark;
  if (size <= kLargestMarked && words > 0) {
    const sim::Range whole{address, words * sizeof kUnsetMark};
    memory.unset(whole);
    std::fill_n(reinterpret_cast<u32*>(pages->for_simulator()), words, kUnsetMark);
    marked_[address].ranges = {whole};
  }
  allocations_[address] = {std::move(pages), size};
  return address;
}

void MappedMemory::free(sim::Address address) {
  simulation_.session().memory().free(address);
  allocations_.erase(address);
  marked_.erase(address);
}

bool MappedMemory::overlaps(sim::ByteSet::Interval bytes) const {
  const auto after = allocations_.lower_bound(bytes.second);
  if (after == allocations_.begin()) return false;
  const auto& [address, allocation] = *std::prev(after);
  return address + allocation.size > bytes.first;
}

std::vector<sim::Range> MappedMemory::still_marked(sim::Address allocation,
                                                   std::span<const sim::Range> ranges) const {
  constexpr u64 kWord = sizeof kUnsetMark;
  const auto* const words = reinterpret_cast<const u32*>(pages(allocation).for_simulator());
  std::vector<sim::Range> runs;
  for (const sim::Range& range : ranges) {
    const u32* next = words + (range.address - allocation) / kWord;
    const u32* const end = next + range.size / kWord;
    while ((next = std::find(next, end, kUnsetMark)) != end) {
      const u32* const first = next;
      next = std::find_if(first, end, [](u32 word) { return word != kUnsetMark; });
      // Data may hold the mark by chance, but hardly twice running, or just at an end.
      const sim::Range run{allocation + kWord * (first - words), kWord * (next - first)};
      if (run.size > kWord || run.address == range.address || next == end) runs.push_back(run);
    }
  }
  return runs;
}

void MappedMemory::take_host_writes() {
  sim::AddressSpace& memory = simulation_.session().memory();
  for (auto& [allocation, marked] : marked_) {
    std::vector<sim::Range> left;
    if (++marked.submissions <= kSubmissionsMarked) left = still_marked(allocation, marked.ranges);
    auto run = left.begin();
    for (const sim::Range& range : marked.ranges) {
      const sim::Address end = range.address + range.size;
      sim::Address from = range.address;
      for (; run != left.end() && run->address < end; ++run) {
        // The last bytes that the host wrote may equal the mark's first.
        if (run->address > from) memory.define({from, run->address + 2 - from});
        from = run->address + run->size;
      }
      memory.define({from, end - from});
    }
    marked.ranges = std::move(left);
  }
}

void MappedMemory::take_device_writes() {
  for (auto& [allocation, marked] : marked_)
    marked.ranges = still_marked(allocation, marked.ranges);
  std::erase_if(marked_, [](const auto& entry) { return entry.second.ranges.empty(); });
}

void MappedMemory::hand_over(const sim::ByteSet& written) {
  sim::Session& session = simulation_.session();
  for (const auto& [begin, end] : written.intervals()) {
    const sim::Range range{begin, end - begin};
    if (!overlaps({begin, end})) continue;
    const sim::Allocation& allocation = *session.memory().holding(range);
    simulation_.report(session.check_defined(range, [&](u64 offset, Finding& finding) {
      finding.buffer = allocation.name;
      return fmt::format("reaches the host, at byte {} of {} ({} bytes)",
                         range.address - allocation.address + offset, allocation.name,
                         allocation.size);
    }));
    session.memory().define(range);
  }
}

}  // namespace lanewise::runtime::icd
