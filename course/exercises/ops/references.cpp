#include "course/exercises/ops/references.hpp"

#include <algorithm>

namespace lanewise::ops {
namespace {

bool is_uniform(const Warp& warp) {
  return std::ranges::adjacent_find(warp.operands, std::not_equal_to{}) == warp.operands.end();
}

// A mask's words are added up, so that it is one word at any width.
u32 bit_of(std::size_t lane) { return 1U << (lane % 32); }

}  // namespace

Reference moved(const std::function<u32(const Warp&, u32)>& source) {
  return [=](const Warp& warp, auto results) {
    for (u32 lane = 0; lane < warp.width(); ++lane)
      results[lane] = warp.operands[source(warp, lane)];
  };
}

Reference shuffled(Shuffle kind, u32 operand, u32 width) {
  return moved([=](const Warp& warp, u32 lane) {
    return shuffle_source(kind, lane, operand, width, warp.width());
  });
}

Reference voted(const std::function<u64(const Votes&)>& result) {
  return [=](const Warp& warp, auto results) {
    std::ranges::fill(results, result(Votes(warp.operands.begin(), warp.operands.end())));
  };
}

Reference lanes_below_that_voted() {
  return [](const Warp& warp, auto results) {
    u64 count = 0;
    for (u32 lane = 0; lane < warp.width(); ++lane) {
      results[lane] = count;
      count += warp.operands[lane] != 0 ? 1 : 0;
    }
  };
}

Reference flipped_by(const std::function<u64(u32, u32)>& mask) {
  return [=](const Warp& warp, auto results) {
    for (u32 lane = 0; lane < warp.width(); ++lane)
      results[lane] = warp.operands[lane] ^ mask(lane, warp.width());
  };
}

u64 mask_of(const Votes& votes) {
  u32 mask = 0;
  for (std::size_t lane = 0; lane < votes.size(); ++lane) mask += votes[lane] ? bit_of(lane) : 0;
  return mask;
}

Reference reduced(Combine how, u32 cluster) {
  return [=](const Warp& warp, auto results) {
    const u32 size = std::min(cluster, warp.width());
    for (u32 at = 0; at < warp.width(); at += size) {
      std::ranges::fill(results.subspan(at, size),
                        butterfly(how, warp.type, warp.operands.subspan(at, size)));
    }
  };
}

Reference scanned(bool inclusive) {
  return [=](const Warp& warp, auto results) {
    u64 sum = 0;
    for (u32 lane = 0; lane < warp.width(); ++lane) {
      const u64 next = combine(Combine::add, warp.type, sum, warp.operands[lane]);
      results[lane] = inclusive ? next : sum;
      sum = next;
    }
  };
}

Reference all_equal() {
  return
      [](const Warp& warp, auto results) { std::ranges::fill(results, truth(is_uniform(warp))); };
}

Reference matched_all() {
  return [](const Warp& warp, auto results) {
    std::ranges::fill(results, mask_of(Votes(warp.width(), is_uniform(warp))));
  };
}

Reference matched_any() {
  return [](const Warp& warp, auto results) {
    for (u32 lane = 0; lane < warp.width(); ++lane) {
      const auto first = static_cast<u32>(std::ranges::find(warp.operands, warp.operands[lane]) -
                                          warp.operands.begin());
      u32 peers = first < lane ? static_cast<u32>(results[first]) : 0;
      for (u32 other = lane; first == lane && other < warp.width(); ++other) {
        peers += warp.operands[other] == warp.operands[lane] ? bit_of(other) : 0;
      }
      results[lane] = peers;
    }
  };
}

Reference added_to_counter() {
  return [](const Warp& warp, auto results) {
    warp.counter = combine(Combine::add, warp.type, warp.counter,
                           butterfly(Combine::add, warp.type, warp.operands));
    std::ranges::fill(results, warp.counter);
  };
}

}  // namespace lanewise::ops
