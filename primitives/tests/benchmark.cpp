// Times the library through its own calls, under the exercises' rules: random input, device
// timestamps, a cache that has just been flushed, and the median. Usage: primitives_benchmark
// [LOG2_COUNT]

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <random>

#include "primitives/tests/host.hpp"

namespace lanewise::primitives::test {
namespace {

using Call = std::function<LwResult(VkCommandBuffer)>;

class Benchmark {
 public:
  explicit Benchmark(u32 count) : count_(count) {}

  void run() {
    std::printf("%s, %u elements, in microseconds:\n", host_.properties().deviceName, count_);
    std::mt19937_64 random(1);
    fill(x_, [&] { return static_cast<u32>(random()); });
    fill(values_,
         [&] { return random() % 2 == 0 ? 0 : static_cast<u32>(random()) >> 8 | 1U << 30; });
    host_.run([&](VkCommandBuffer commands) {
      vkCmdFillBuffer(commands, counted_.handle.get(), 0, 4, count_);
    });

    // An idle GPU takes half a second of work to raise its clocks.
    const auto start = std::chrono::steady_clock::now();
    while (std::chrono::steady_clock::now() - start < std::chrono::seconds(1))
      median_time([&](VkCommandBuffer commands) { return flush(commands); });

    const LwCount all{count_};
    report("reduce/u32", lwCmdReduce, {all, x_.from(), y_.from(), scratch_.from()});
    report("reduce/u32, scratchLeftByReduce", lwCmdReduce,
           {all, x_.from(), y_.from(), scratch_.from(), LW_TYPE_UINT32, VK_TRUE});
    report("reduce/f32", lwCmdReduce,
           {all, values_.from(), y_.from(), scratch_.from(), LW_TYPE_FLOAT32});
    report("scan/inclusive", lwCmdScan, {all, x_.from(), y_.from(), scratch_.from(), VK_TRUE});
    report("scan/exclusive", lwCmdScan, {all, x_.from(), y_.from(), scratch_.from()});
    report("compact/u32", lwCmdCompact,
           {all, values_.from(), y_.from(), y_values_.from(), scratch_.from()});
    report("histogram/u8", lwCmdHistogram, {all, x_.from(), y_.from()});
    report_sorts("sort/keys", {all, x_.from(), y_.from(), {}, {}, scratch_.from()});
    report_sorts("sort/pairs",
                 {all, x_.from(), y_.from(), values_.from(), y_values_.from(), scratch_.from()});
  }

 private:
  static constexpr u32 kFlushWords = 1 << 25;

  [[nodiscard]] Buffer words(u64 count) const {
    return host_.buffer(std::max<u64>(count, 256) * sizeof(u32), false);
  }

  [[nodiscard]] Buffer scratch_for(LwPrimitiveFlags primitives, u32 count) const {
    VkDeviceSize bytes = 0;
    check(lwGetScratchSize(host_.library(), primitives, count, &bytes));
    return host_.buffer(bytes, false);
  }

  template <class Draw>
  void fill(const Buffer& buffer, const Draw& draw) {
    const Buffer staged = host_.buffer(buffer.bytes, true);
    std::ranges::generate(staged.mapped, draw);
    host_.run([&](VkCommandBuffer commands) {
      const VkBufferCopy all{.size = buffer.bytes};
      vkCmdCopyBuffer(commands, staged.handle.get(), buffer.handle.get(), 1, &all);
    });
  }

  // It only reads, since dirty lines would be written back during the sample.
  LwResult flush(VkCommandBuffer commands) const {
    const LwReduceInfo info{
        {kFlushWords}, flushed_.from(), counted_.from(256), flush_scratch_.from()};
    return lwCmdReduce(host_.library(), commands, &info);
  }

  double median_time(const Call& call) {
    constexpr std::size_t kSamples = 21;
    std::array<u64, 2 * kSamples> ticks{};
    const VkQueryPoolCreateInfo info{VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0,
                                     VK_QUERY_TYPE_TIMESTAMP, ticks.size()};
    VkQueryPool pool{};
    check(vkCreateQueryPool(host_.device(), &info, nullptr, &pool));
    const Owned<VkQueryPool> owned(
        pool, [&](auto made) { vkDestroyQueryPool(host_.device(), made, nullptr); });
    host_.run([&](VkCommandBuffer commands) {
      vkCmdResetQueryPool(commands, pool, 0, info.queryCount);
      for (u32 query = 0; query < info.queryCount; query += 2) {
        check(flush(commands));
        barrier(commands);
        vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, query);
        check(call(commands));
        vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, query + 1);
        barrier(commands);
      }
    });
    check(vkGetQueryPoolResults(host_.device(), pool, 0, info.queryCount, sizeof ticks,
                                ticks.data(), sizeof(u64),
                                VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
    std::array<u64, kSamples> times{};
    for (std::size_t i = 0; i < kSamples; ++i) times.at(i) = ticks.at(2 * i + 1) - ticks.at(2 * i);
    std::ranges::sort(times);
    return static_cast<double>(times[kSamples / 2]) * host_.properties().limits.timestampPeriod /
           1000;
  }

  template <class Info>
  void report(const std::string& name, LwResult (*record)(LwLibrary, VkCommandBuffer, const Info*),
              const Info& info) {
    const Call call = [&](VkCommandBuffer commands) {
      return record(host_.library(), commands, &info);
    };
    median_time(call);  // It builds the pipelines, and the clocks may fall meanwhile.
    std::printf("%10.1f  %s\n", median_time(call), name.c_str());
  }

  void report_sorts(const std::string& name, const LwSortInfo& plain) {
    report(name, lwCmdSort, plain);
    LwSortInfo info = plain;
    info.count.buffer = counted_.handle.get();
    report(name + ", the count in a buffer", lwCmdSort, info);
    info.keyType = LW_TYPE_FLOAT32;
    info.descending = VK_TRUE;
    report(name + ", likewise, f32 downwards", lwCmdSort, info);
    info = plain;
    info.bitCount = 16;
    report(name + ", 16 bits", lwCmdSort, info);
  }

  u32 count_;
  Host host_{false};
  Buffer x_ = words(count_);
  Buffer values_ = words(count_);  // Half are zero, and the rest are floats near 2.
  Buffer y_ = words(count_);
  Buffer y_values_ = words(count_);
  Buffer scratch_ = scratch_for(LW_PRIMITIVE_ALL, count_);
  Buffer counted_ = words(1);
  Buffer flushed_ = words(kFlushWords);
  Buffer flush_scratch_ = scratch_for(LW_PRIMITIVE_REDUCE_BIT, kFlushWords);
};

}  // namespace
}  // namespace lanewise::primitives::test

int main(int argc, char** argv) try {
  const int log2_count = argc > 1 ? std::stoi(argv[1]) : 28;
  if (log2_count < 0 || log2_count > 29) throw std::out_of_range("LOG2_COUNT is from 0 to 29");
  lanewise::primitives::test::Benchmark(1U << log2_count).run();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "primitives_benchmark: %s\n", error.what());
  return 1;
}
