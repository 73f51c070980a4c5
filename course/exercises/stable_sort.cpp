#include "course/exercises/stable_sort.hpp"

#include <numeric>
#include <utility>
#include <vector>

#include "common/data/parallel.hpp"

namespace lanewise {
namespace {

struct Digit {
  u32 shift = 0;
  u32 values = 0;

  [[nodiscard]] u32 of(u32 key) const { return key >> shift & (values - 1); }
};

using Places = std::vector<u32>;

Places count_digits(std::span<const u32> keys, Digit digit) {
  Places counts(digit.values);
  for (const u32 key : keys) ++counts[digit.of(key)];
  return counts;
}

template <class Word>
void scatter(Records<Word> from, Records<u32> to, Digit digit, Places& next) {
  for (std::size_t i = 0; i < from.keys.size(); ++i) {
    const u32 place = next[digit.of(from.keys[i])]++;
    to.keys[place] = from.keys[i];
    if (!from.values.empty()) to.values[place] = from.values[i];
  }
}

void sort_by_low_bits(Records<u32> records) {
  if (records.keys.size() < 2) return;
  std::vector<u32> keys(records.keys.size());
  std::vector<u32> values(records.values.size());
  Records<u32> spare{keys, values};
  for (const Digit digit : {Digit{0, 4096}, Digit{12, 4096}}) {
    Places next = count_digits(records.keys, digit);
    std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
    scatter(records, spare, digit, next);
    std::swap(records, spare);
  }
}

}  // namespace

// Splitting by the top byte first leaves buckets that fit a cache and are independent.
void stable_sort(Records<const u32> from, Records<u32> to) {
  constexpr Digit kTop{24, 256};
  constexpr std::size_t kChunks = 64;
  const std::size_t n = from.keys.size();
  const auto for_each = [n](std::size_t count, const auto& work) {
    parallel_ranges(count, n < (1 << 18) ? count : 1, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) work(i);
    });
  };
  const auto chunk = [&](std::size_t c) {
    return from.slice(n * c / kChunks, n * (c + 1) / kChunks);
  };

  std::vector<Places> next(kChunks);
  for_each(kChunks, [&](std::size_t c) { next[c] = count_digits(chunk(c).keys, kTop); });
  u32 place = 0;
  for (u32 digit = 0; digit < kTop.values; ++digit) {
    for (Places& places : next) {
      const u32 count = std::exchange(places[digit], place);
      place += count;
    }
  }
  for_each(kChunks, [&](std::size_t c) { scatter(chunk(c), to, kTop, next[c]); });

  const Places& ends = next.back();
  for_each(kTop.values, [&](std::size_t bucket) {
    sort_by_low_bits(to.slice(bucket == 0 ? 0 : ends[bucket - 1], ends[bucket]));
  });
}

}  // namespace lanewise
