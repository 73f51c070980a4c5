// The library through its C interface. The exercises test the algorithms at their edges; these test
// what only the library has. LANEWISE_TEST_DEVICE is as for the other tests, or `two-sms`.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <deque>
#include <future>
#include <map>
#include <numeric>
#include <random>

#include "primitives/device/physical_device.hpp"
#include "primitives/schedule/shipped.hpp"
#include "primitives/tests/host.hpp"

namespace lanewise::primitives::test {
namespace {

constexpr u32 kUntouched = 0xdeadbeef;
constexpr u32 kMargin = 64;            // words, which keep any device's alignment
constexpr u32 kSmallOnTwoSms = 13001;  // and yet over one tile

std::optional<Host> opened;

Host& host() { return *opened; }  // NOLINT(bugprone-unchecked-optional-access): main() opens it
Hardware hardware() { return PhysicalDevice(host().create_info().target).hardware(); }

// Over two tiles of anything, and too much for one block.
u32 several_tiles() { return hardware().is_cpu ? 10007 : 26003; }

Words random_words(u32 count, u32 mask = ~0U) {
  std::mt19937 random(count);
  Words words(count);
  for (u32& word : words) word = static_cast<u32>(random()) & mask;
  return words;
}

// Hands out ranges of the device's memory, each between margins that nothing may touch.
class Arena {
 public:
  VkDescriptorBufferInfo add(const Words& contents, u32 margin = kMargin) {
    const u64 bytes = (contents.size() + u64{2} * margin) * sizeof(u32);
    const Array& array = arrays_.emplace_back(
        Array{host().buffer(bytes, true), host().buffer(bytes, false), margin});
    std::ranges::fill(array.staged.mapped, kUntouched);
    std::ranges::copy(contents, array.staged.mapped.begin() + margin);
    return {array.local.handle.get(), margin * sizeof(u32), contents.size() * sizeof(u32)};
  }

  VkDescriptorBufferInfo blank(std::size_t words) { return add(Words(words, kUntouched)); }

  // At an offset that no device can bind.
  VkDescriptorBufferInfo word(u32 value = kUntouched) { return add({value}, kMargin + 1); }

  VkDescriptorBufferInfo scratch(LwPrimitiveFlags primitive, u32 count) {
    VkDeviceSize bytes = 0;
    check(lwGetScratchSize(host().library(), primitive, count, &bytes));
    return blank(bytes / sizeof(u32));
  }

  LwCount count(u32 most, std::optional<u32> in_buffer) {
    if (!in_buffer) return {most};
    const VkDescriptorBufferInfo held = word(*in_buffer);
    return {most, held.buffer, held.offset};
  }

  template <class Info>
  void run(LwResult (*call)(LwLibrary, VkCommandBuffer, const Info*), const Info& info) {
    host().run([&](VkCommandBuffer commands) {
      for (const Array& array : arrays_) copy(commands, array.staged, array.local);
      barrier(commands);
      check(call(host().library(), commands, &info));
      barrier(commands);
      for (const Array& array : arrays_) copy(commands, array.local, array.staged);
    });
    for (const Array& array : arrays_) {
      EXPECT_EQ(std::ranges::count(array.staged.mapped.first(array.margin), kUntouched),
                array.margin);
      EXPECT_EQ(std::ranges::count(array.staged.mapped.last(array.margin), kUntouched),
                array.margin);
    }
  }

  [[nodiscard]] Words read(const VkDescriptorBufferInfo& range) const {
    const Array& array = *std::ranges::find(
        arrays_, range.buffer, [](const Array& one) { return one.local.handle.get(); });
    const auto words = array.staged.mapped.subspan(array.margin, range.range / sizeof(u32));
    return {words.begin(), words.end()};
  }

 private:
  struct Array {
    Buffer staged;
    Buffer local;
    u32 margin;
  };

  static void copy(VkCommandBuffer commands, const Buffer& from, const Buffer& to) {
    const VkBufferCopy all{.size = from.bytes};
    vkCmdCopyBuffer(commands, from.handle.get(), to.handle.get(), 1, &all);
  }

  std::deque<Array> arrays_;
};

class Library : public testing::Test {
 protected:
  void TearDown() override { EXPECT_THAT(host().take_messages(), testing::IsEmpty()); }
};

struct Sorting {
  LwSortInfo info{};  // its order
  bool pairs = false;
  bool in_place = false;
  std::optional<u32> counted;
};

bool comes_before(u32 a, u32 b, const LwSortInfo& info) {
  if (info.descending != VK_FALSE) std::swap(a, b);
  if (info.keyType == LW_TYPE_FLOAT32) {
    const auto rank = [](u32 bits) {
      return bits >> 31 == 1 ? -1 - std::int64_t{bits & 0x7fffffff} : bits;
    };
    return rank(a) < rank(b);
  }
  if (info.keyType == LW_TYPE_INT32) return static_cast<int>(a) < static_cast<int>(b);
  const u32 mask = info.bitCount == 0 ? ~0U : ~0U >> (32 - info.bitCount);
  return (a >> info.firstBit & mask) < (b >> info.firstBit & mask);
}

// Every other key has few bits, so that there are ties. The first are each type's extremes.
void expect_sorted(u32 most, const Sorting& how) {
  Words keys = random_words(most);
  for (u32 i = 0; i < most; i += 2) keys[i] &= 0x81010181;
  const Words extremes{0, 0x80000000, ~0U, 0x7fffffff, 0x7f800000, 0xff800000, 1, 0x80000001};
  std::copy_n(extremes.begin(), std::min<std::size_t>(most, extremes.size()), keys.begin());
  Words values(most);
  std::iota(values.begin(), values.end(), 0);

  Arena arena;
  LwSortInfo info = how.info;
  info.count = arena.count(most, how.counted);
  info.keys = arena.add(keys);
  info.sortedKeys = how.in_place ? info.keys : arena.blank(most);
  if (how.pairs) {
    info.values = arena.add(values);
    info.sortedValues = how.in_place ? info.values : arena.blank(most);
  }
  info.scratch =
      arena.scratch(how.pairs ? LW_PRIMITIVE_SORT_PAIRS_BIT : LW_PRIMITIVE_SORT_KEYS_BIT, most);
  arena.run(lwCmdSort, info);

  const u32 n = std::min(most, how.counted.value_or(most));
  std::stable_sort(values.begin(), values.begin() + n,
                   [&](u32 a, u32 b) { return comes_before(keys[a], keys[b], info); });
  Words sorted(most);
  std::ranges::transform(values, sorted.begin(), [&](u32 i) { return keys[i]; });
  if (!how.in_place) {
    std::fill(sorted.begin() + n, sorted.end(), kUntouched);
    std::fill(values.begin() + n, values.end(), kUntouched);
    EXPECT_TRUE(arena.read(info.keys) == keys);
  }
  EXPECT_TRUE(arena.read(info.sortedKeys) == sorted) << n << " of " << most;
  EXPECT_TRUE(!how.pairs || arena.read(info.sortedValues) == values) << n << " of " << most;
}

TEST_F(Library, SortsKeys) {
  for (const u32 n : {0U, 1U, 60U, kSmallOnTwoSms, several_tiles()}) expect_sorted(n, {});
}

TEST_F(Library, SortsSignedKeysDownwards) {
  for (const u32 n : {60U, several_tiles()})
    expect_sorted(n, {{.keyType = LW_TYPE_INT32, .descending = VK_TRUE}});
}

TEST_F(Library, SortsPairsInPlaceByFloatsUpToTheCountInABuffer) {
  for (const u32 most : {60U, several_tiles()}) {
    for (const u32 counted : {0U, most * 3 / 4, most + 1})
      expect_sorted(most, {{.keyType = LW_TYPE_FLOAT32}, true, true, counted});
  }
}

// One pass to four. In place, an odd number takes one more.
TEST_F(Library, KeepsTheOrderOfKeysThatAgreeInARangeOfBits) {
  for (const auto& [first, count] : {std::pair{31U, 0U}, {4U, 11U}, {13U, 19U}, {0U, 31U}}) {
    const LwSortInfo range{.firstBit = first, .bitCount = count};
    expect_sorted(60, {range});
    expect_sorted(several_tiles(), {range, false, count != 11});
  }
  expect_sorted(several_tiles(), {{.firstBit = 3, .bitCount = 17}});
}

TEST_F(Library, SortsPairsDownwardsByARangeOfBits) {
  for (const u32 count : {5U, 20U})
    expect_sorted(several_tiles(),
                  {{.descending = VK_TRUE, .firstBit = 2, .bitCount = count}, true, count == 20});
}

// Each is the most elements, and the count in a buffer if there is one.
std::vector<std::pair<u32, std::optional<u32>>> counts() {
  const u32 many = several_tiles();
  return {{0, {}},    {77, {}}, {kSmallOnTwoSms, {}}, {many, {}}, {many, 0}, {many, many / 2 + 2},
          {many, ~0U}};
}

TEST_F(Library, Scans) {
  for (const auto& [most, counted] : counts()) {
    const Words input = random_words(most);
    Arena arena;
    const LwScanInfo info{arena.count(most, counted), arena.add(input), arena.blank(most),
                          arena.scratch(LW_PRIMITIVE_SCAN_BIT, most), counted.has_value()};
    arena.run(lwCmdScan, info);
    Words sums(most, kUntouched);
    const auto end = input.begin() + std::min(most, counted.value_or(most));
    if (counted) {
      std::inclusive_scan(input.begin(), end, sums.begin());
    } else {
      std::exclusive_scan(input.begin(), end, sums.begin(), 0U);
    }
    EXPECT_TRUE(arena.read(info.output) == sums) << most;
  }
}

// The floats are small whole numbers, whose sum is exact in any order.
TEST_F(Library, ReducesWithAnyScratchAndThenWithItsOwn) {
  for (const auto& [most, counted] : counts()) {
    Words input = random_words(most, counted ? 255 : ~0U);
    u32 sum = std::reduce(input.begin(), input.begin() + std::min(most, counted.value_or(most)));
    if (counted) {
      for (u32& word : input) word = std::bit_cast<u32>(static_cast<float>(word));
      sum = std::bit_cast<u32>(static_cast<float>(sum));
    }
    Arena arena;
    LwReduceInfo info{arena.count(most, counted),
                      arena.add(input),
                      {},
                      arena.scratch(LW_PRIMITIVE_REDUCE_BIT, most),
                      counted ? LW_TYPE_FLOAT32 : LW_TYPE_INT32};
    for (const VkBool32 again : {VK_FALSE, VK_TRUE}) {
      info.sum = arena.word();
      info.scratchLeftByReduce = again;
      arena.run(lwCmdReduce, info);
      EXPECT_EQ(arena.read(info.sum), Words{sum}) << most;
    }
  }
}

TEST_F(Library, Compacts) {
  for (const auto& [most, counted] : counts()) {
    const Words input = random_words(most, 0x80000001);
    Arena arena;
    const LwCompactInfo info{arena.count(most, counted), arena.add(input), arena.blank(most),
                             arena.word(), arena.scratch(LW_PRIMITIVE_COMPACT_BIT, most)};
    arena.run(lwCmdCompact, info);
    Words kept(most, kUntouched);
    const auto end = std::remove_copy(
        input.begin(), input.begin() + std::min(most, counted.value_or(most)), kept.begin(), 0U);
    EXPECT_TRUE(arena.read(info.output) == kept) << most;
    EXPECT_EQ(arena.read(info.keptCount), Words{static_cast<u32>(end - kept.begin())});
  }
}

TEST_F(Library, CountsBytes) {
  for (const auto& [most, counted] : counts()) {
    const Words input = random_words(most / 4 + 1);
    Arena arena;
    const LwHistogramInfo info{arena.count(most, counted), arena.add(input), arena.blank(256)};
    arena.run(lwCmdHistogram, info);
    Words bins(256);
    for (u32 i = 0; i < std::min(most, counted.value_or(most)); ++i)
      ++bins[input[i / 4] >> i % 4 * 8 & 255];
    EXPECT_EQ(arena.read(info.bins), bins) << most;
  }
}

// They all want a pipeline that no other test has built.
TEST_F(Library, RecordsFromSeveralThreads) {
  std::vector<std::future<void>> threads;
  for (u32 n = 57; n < 60; ++n)
    threads.push_back(
        std::async(std::launch::async, expect_sorted, n, Sorting{{.descending = VK_TRUE}}));
  for (auto& thread : threads) thread.get();
}

// Each is a scan that is right but for one thing.
TEST_F(Library, RefusesBadBuffersAndRecordsNothing) {
  Arena arena;
  const LwScanInfo right{{1000},
                         arena.add(Words(1000, 1)),
                         arena.blank(1000),
                         arena.scratch(LW_PRIMITIVE_SCAN_BIT, 1000)};
  const auto answer = [&](const std::function<void(LwScanInfo&)>& change) {
    static LwResult result;
    LwScanInfo info = right;
    change(info);
    arena.run(
        +[](LwLibrary library, VkCommandBuffer commands, const LwScanInfo* changed) {
          result = lwCmdScan(library, commands, changed);
          return LW_SUCCESS;
        },
        info);
    EXPECT_EQ(arena.read(right.output).back(), result == LW_SUCCESS ? 999 : kUntouched);
    return result;
  };
  EXPECT_EQ(answer([](auto& info) { info.input.buffer = VK_NULL_HANDLE; }),
            LW_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(answer([](auto& info) { info.input.offset += 4; }), LW_ERROR_BUFFER_MISALIGNED);
  EXPECT_EQ(answer([](auto& info) {
              info.count = {1000, info.input.buffer, 2};
            }),
            LW_ERROR_BUFFER_MISALIGNED);
  EXPECT_EQ(answer([](auto& info) { --info.output.range; }), LW_ERROR_BUFFER_TOO_SMALL);
  EXPECT_EQ(answer([](auto& info) { info.scratch.range = 4; }), LW_ERROR_BUFFER_TOO_SMALL);
  EXPECT_EQ(answer([](auto& info) { info.input.offset = ~u64{255}; }), LW_ERROR_BUFFER_TOO_SMALL);
  EXPECT_EQ(answer([](auto& info) { info.input = info.output; }), LW_ERROR_BUFFERS_OVERLAP);
  EXPECT_EQ(answer([](auto& info) { info.scratch = info.input; }), LW_ERROR_BUFFERS_OVERLAP);
  EXPECT_EQ(answer([](auto& info) {
              info.count = {1000, info.output.buffer, 1024};
            }),
            LW_ERROR_BUFFERS_OVERLAP);
  EXPECT_EQ(answer([](auto& info) { info.count.value = ~0U; }), LW_ERROR_COUNT_TOO_LARGE);
  EXPECT_EQ(answer([](auto& info) { info.input.range = VK_WHOLE_SIZE; }), LW_SUCCESS);
}

TEST_F(Library, RefusesBadSorts) {
  Arena arena;
  const auto keys = arena.blank(200);
  const auto other = arena.blank(200);
  const std::vector<std::pair<LwSortInfo, LwResult>> sorts{
      {{.count = {9}, .keys = keys, .sortedKeys = keys, .firstBit = 32}, LW_ERROR_INVALID_ARGUMENT},
      {{.count = {9}, .keys = keys, .sortedKeys = keys, .firstBit = 8, .bitCount = ~0U},
       LW_ERROR_INVALID_ARGUMENT},
      {{.count = {9}, .keys = keys, .sortedKeys = keys, .keyType = LW_TYPE_MAX_ENUM},
       LW_ERROR_INVALID_ARGUMENT},
      {{{9}, keys, keys, other}, LW_ERROR_INVALID_ARGUMENT},
      {{{9}, keys, other, other, keys}, LW_ERROR_BUFFERS_OVERLAP},
      {{{100}, keys, {keys.buffer, keys.offset + 256, 400}}, LW_ERROR_BUFFERS_OVERLAP},
      {{{1U << 30}, keys, keys}, LW_ERROR_COUNT_TOO_LARGE}};
  host().run([&](VkCommandBuffer commands) {
    for (const auto& [info, result] : sorts)
      EXPECT_EQ(lwCmdSort(host().library(), commands, &info), result);
    EXPECT_EQ(lwCmdSort(host().library(), commands, nullptr), LW_ERROR_INVALID_ARGUMENT);
    const LwSortInfo empty{};
    EXPECT_EQ(lwCmdSort(nullptr, commands, &empty), LW_ERROR_INVALID_ARGUMENT);
    EXPECT_EQ(lwCmdSort(host().library(), nullptr, &empty), LW_ERROR_INVALID_ARGUMENT);
  });
}

// The device as it would be with no 64-bit integers.
PFN_vkVoidFunction without_int64(VkInstance instance, const char* name) {
  if (std::string_view(name) != "vkGetPhysicalDeviceFeatures2")
    return vkGetInstanceProcAddr(instance, name);
  return reinterpret_cast<PFN_vkVoidFunction>(
      +[](VkPhysicalDevice physical, VkPhysicalDeviceFeatures2* features) {
        vkGetPhysicalDeviceFeatures2(physical, features);
        features->features.shaderInt64 = VK_FALSE;
      });
}

TEST_F(Library, NeedsOnlyTheFeaturesOfThePrimitivesChosen) {
  LwLibraryCreateInfo info = host().create_info();
  info.target.getInstanceProcAddr = without_int64;
  LwRequirements needs;
  EXPECT_EQ(lwGetRequirements(&info.target, &needs), LW_ERROR_FEATURE_NOT_PRESENT);
  EXPECT_STREQ(needs.pMissing, "shaderInt64");
  LwLibrary library = nullptr;
  EXPECT_EQ(lwCreateLibrary(&info, &library), LW_ERROR_FEATURE_NOT_PRESENT);

  info.target.primitives = LW_PRIMITIVE_SORT_KEYS_BIT;
  ASSERT_EQ(lwGetRequirements(&info.target, &needs), LW_SUCCESS);
  EXPECT_EQ(needs.features.features.shaderInt64, VK_FALSE);
  ASSERT_EQ(lwCreateLibrary(&info, &library), LW_SUCCESS);
  VkDeviceSize size = 0;
  EXPECT_EQ(lwGetScratchSize(library, LW_PRIMITIVE_SCAN_BIT, 1, &size),
            LW_ERROR_PRIMITIVE_NOT_CHOSEN);
  lwDestroyLibrary(library);
}

TEST_F(Library, RefusesADeviceThatWasMadeWithoutItsRequirements) {
  for (const bool has_features : {false, true}) {
    LwLibraryCreateInfo info = host().create_info();
    VkDeviceCreateInfo device = *info.pDeviceCreateInfo;
    info.pDeviceCreateInfo = &device;
    if (has_features) {
      device.enabledExtensionCount = 0;
    } else {
      device.pNext = nullptr;
    }
    LwLibrary library = host().library();
    EXPECT_EQ(lwCreateLibrary(&info, &library), LW_ERROR_FEATURE_NOT_ENABLED);
    EXPECT_EQ(library, nullptr);
  }
}

// A smaller input has smaller tiles, and so may have more of them.
TEST_F(Library, ScratchForOneCountServesAnySmallerOne) {
  for (const LwPrimitiveFlags primitive : {LW_PRIMITIVE_SORT_KEYS_BIT, LW_PRIMITIVE_SCAN_BIT}) {
    VkDeviceSize smaller = 0;
    for (u32 count = 1; count < 1 << 25; count += count / 16 + 1) {
      VkDeviceSize size = 0;
      ASSERT_EQ(lwGetScratchSize(host().library(), primitive, count, &size), LW_SUCCESS);
      EXPECT_GE(size, smaller) << count;
      smaller = size;
    }
  }
}

VkResult with_sm_builtins(VkPhysicalDevice physical, const char* layer, u32* count,
                          VkExtensionProperties* all) {
  const VkResult result = vkEnumerateDeviceExtensionProperties(physical, layer, count, all);
  if (all != nullptr) all[*count] = {VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME};
  ++*count;
  return result;
}

void with_two_sms(VkPhysicalDevice physical, VkPhysicalDeviceProperties2* properties) {
  auto* sms = static_cast<VkPhysicalDeviceShaderSMBuiltinsPropertiesNV*>(properties->pNext);
  properties->pNext = sms->pNext;
  vkGetPhysicalDeviceProperties2(physical, properties);
  sms->shaderSMCount = 2;
}

// The device as a tiny card of NVIDIA's, which takes no tickets and has a tuning for small inputs.
PFN_vkVoidFunction as_two_sms(VkInstance instance, const char* name) {
  if (std::string_view(name) == "vkEnumerateDeviceExtensionProperties")
    return reinterpret_cast<PFN_vkVoidFunction>(with_sm_builtins);
  if (std::string_view(name) == "vkGetPhysicalDeviceProperties2")
    return reinterpret_cast<PFN_vkVoidFunction>(with_two_sms);
  return vkGetInstanceProcAddr(instance, name);
}

std::string_view pretended_card;

void with_pretended_name(VkPhysicalDevice physical, VkPhysicalDeviceProperties* properties) {
  vkGetPhysicalDeviceProperties(physical, properties);
  auto& name = properties->deviceName;
  name[pretended_card.copy(name, sizeof name - 1)] = '\0';
}

PFN_vkVoidFunction as_pretended_card(VkInstance instance, const char* name) {
  if (std::string_view(name) == "vkGetPhysicalDeviceProperties")
    return reinterpret_cast<PFN_vkVoidFunction>(with_pretended_name);
  return vkGetInstanceProcAddr(instance, name);
}

// The limit chooses the tuning, and the count keeps the reference quick.
TEST_F(Library, SortsWithEachShippedTuning) {
  if (hardware().sm_count <= 2) GTEST_SKIP() << "the shipped tunings are for NVIDIA's GPUs";
  std::map<std::string_view, u32> least_by_card;
  for (const TunedParam& param : tuned_params()) least_by_card[param.card] = param.least;
  for (const auto& [card, least] : least_by_card) {
    pretended_card = card;
    opened.emplace(false, as_pretended_card);
    EXPECT_EQ(hardware().name, card);
    for (const bool pairs : {false, true})
      expect_sorted(least, {{.keyType = LW_TYPE_FLOAT32}, pairs, true, 300'007});
  }
  opened.emplace(false);
}

}  // namespace
}  // namespace lanewise::primitives::test

int main(int argc, char** argv) {
  namespace test = lanewise::primitives::test;
  testing::InitGoogleTest(&argc, argv);
  const char* variable = std::getenv("LANEWISE_TEST_DEVICE");
  const std::string wanted = variable != nullptr ? variable : "";
  test::opened.emplace(wanted.starts_with("lavapipe"),
                       wanted == "two-sms" ? test::as_two_sms : nullptr);
  const lanewise::primitives::Hardware found = test::hardware();
  std::cout << found.name << ", " << found.width << " lanes, " << found.sm_count << " SMs\n";
  int code = 1;
  if (wanted == "gpu" && found.is_cpu) {
    code = 77;  // CTest's SKIP_RETURN_CODE
  } else if (!wanted.starts_with("lavapipe") ||
             wanted == "lavapipe-" + std::to_string(found.width)) {
    code = RUN_ALL_TESTS();
  }
  test::opened.reset();
  return code;
}
