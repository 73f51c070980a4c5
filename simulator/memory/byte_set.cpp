#include "simulator/memory/byte_set.hpp"

#include <bit>

namespace lanewise::sim {
namespace {

void keep_lowest(std::optional<u64>& lowest, u64 word, u64 bits) {
  if (bits == 0) return;
  const u64 address = word * kWordBits + std::countr_zero(bits);
  lowest = std::min(address, lowest.value_or(address));
}

}  // namespace

ByteSet& ByteSet::operator|=(const ByteSet& other) {
  for (const auto& [number, theirs] : other.pages_) {
    Page& page = pages_[number];
    for (u64 word = 0; word < kPageWords; ++word) page[word] |= theirs[word];
  }
  return *this;
}

ByteSet& ByteSet::operator-=(const ByteSet& other) {
  ByteSet rest;
  for (auto [number, page] : pages_) {
    const Page* const theirs = other.pages_.find(number);
    for (u64 word = 0; theirs != nullptr && word < kPageWords; ++word)
      page[word] &= ~(*theirs)[word];
    if (page != Page{}) rest.pages_[number] = page;
  }
  return *this = std::move(rest);
}

std::optional<u64> ByteSet::first_shared_with(const ByteSet& other) const {
  if (other.pages_.size() < pages_.size()) return other.first_shared_with(*this);
  std::optional<u64> lowest;
  for (const auto& [number, page] : pages_) {
    const Page* const theirs = other.pages_.find(number);
    for (u64 word = 0; theirs != nullptr && word < kPageWords; ++word)
      keep_lowest(lowest, number * kPageWords + word, page[word] & (*theirs)[word]);
  }
  return lowest;
}

std::optional<u64> ByteSet::first_within(u64 begin, u64 end) const {
  constexpr u64 kPageBytes = kPageWords * kWordBits;
  std::optional<u64> lowest;
  const auto search = [&](u64 number, const Page& page) {
    for_each_word(
        std::max(begin, number * kPageBytes), std::min(end, (number + 1) * kPageBytes),
        [&](u64 word, u64 bits) { keep_lowest(lowest, word, page[word % kPageWords] & bits); });
  };
  if ((end - begin) / kPageBytes >= pages_.size()) {
    for (const auto& [number, page] : pages_) search(number, page);
    return lowest;
  }
  for (u64 number = begin / kPageBytes; number * kPageBytes < end && !lowest; ++number) {
    if (const Page* const page = pages_.find(number)) search(number, *page);
  }
  return lowest;
}

std::vector<ByteSet::Interval> ByteSet::intervals() const {
  std::vector<u64> numbers;
  for (const auto& [number, page] : pages_) numbers.push_back(number);
  std::ranges::sort(numbers);
  std::vector<Interval> all;
  for (const u64 number : numbers) {
    u64 start = number * kPageWords * kWordBits;
    for (u64 bits : *pages_.find(number)) {
      while (bits != 0) {
        const u64 first = std::countr_zero(bits);
        const u64 end = first + std::countr_one(bits >> first);
        if (all.empty() || all.back().second != start + first) all.emplace_back(start + first, 0);
        all.back().second = start + end;
        bits = end == kWordBits ? 0 : bits >> end << end;
      }
      start += kWordBits;
    }
  }
  return all;
}

}  // namespace lanewise::sim
