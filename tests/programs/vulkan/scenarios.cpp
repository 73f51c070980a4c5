// vulkan_scenarios faulty|fixed NAME...
// Small Vulkan programs for `lanewise simulate`. Each has one fault unless it is fixed, and prints
// the sum of its output.

#include <csignal>
#include <functional>
#include <map>
#include <numeric>

#include "tests/programs/vulkan/image.hpp"

namespace lanewise::scenario {
namespace {

constexpr const char* kSquare = "y[i] = x[i] * x[i];";
constexpr const char* kReverse = "y[i] = x[255 - i];";
constexpr VkImageLayout kGeneral = VK_IMAGE_LAYOUT_GENERAL;
constexpr VkImageLayout kForSampling = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;

u32 sum_of(const Array& array, u32 count = kCount) {
  return std::accumulate(array.words, array.words + count, 0U);
}

u32 finished_sum(Gpu& gpu, const Array& array) {
  gpu.finish();
  return sum_of(array);
}

// `between` comes after `square` has written its argument, and before `reverse` reads it.
u32 square_then_reverse(Gpu& gpu, const std::function<void(const Array&)>& between) {
  const Array squares = gpu.on_device();
  const Array y = gpu.on_host();
  gpu.run(gpu.kernel("square", kSquare), gpu.iota(), squares);
  between(squares);
  gpu.run(gpu.kernel("reverse", kReverse), squares, y);
  return finished_sum(gpu, y);
}

u32 no_barrier(Gpu& gpu, bool is_fixed) {
  return square_then_reverse(gpu, [&](const Array&) {
    if (is_fixed) gpu.barrier(kShaderWrite, kShaderRead);
  });
}

u32 wrong_masks(Gpu& gpu, bool is_fixed) {
  return square_then_reverse(gpu, [&](const Array&) {
    gpu.barrier(kShaderWrite, kTransferRead);
    if (is_fixed) gpu.barrier({kTransferRead.stage, 0}, kShaderRead);  // They chain.
  });
}

u32 half_a_barrier(Gpu& gpu, bool is_fixed) {
  return square_then_reverse(gpu, [&](const Array& squares) {
    for (u64 half = 0; half < (is_fixed ? 2 : 1); ++half) {
      const VkBufferMemoryBarrier2 part{VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER_2,
                                        nullptr,
                                        kShaderWrite.stage,
                                        VK_ACCESS_2_SHADER_STORAGE_WRITE_BIT,
                                        kShaderRead.stage,
                                        VK_ACCESS_2_SHADER_STORAGE_READ_BIT,
                                        0,
                                        0,
                                        squares.buffer,
                                        half * kBytes / 2,
                                        kBytes / 2};
      const VkDependencyInfo info{
          VK_STRUCTURE_TYPE_DEPENDENCY_INFO, nullptr, 0, 0, nullptr, 1, &part};
      vkCmdPipelineBarrier2(gpu.commands, &info);
    }
  });
}

u32 early_event(Gpu& gpu, bool is_fixed) {
  VkEvent event = gpu.make(vkCreateEvent, {VK_STRUCTURE_TYPE_EVENT_CREATE_INFO});
  if (!is_fixed) vkCmdSetEvent(gpu.commands, event, kShaderWrite.stage);
  return square_then_reverse(gpu, [&](const Array&) {
    if (is_fixed) vkCmdSetEvent(gpu.commands, event, kShaderWrite.stage);
    const VkMemoryBarrier all{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, kShaderWrite.access,
                              kShaderRead.access};
    vkCmdWaitEvents(gpu.commands, 1, &event, kShaderWrite.stage, kShaderRead.stage, 1, &all, 0,
                    nullptr, 0, nullptr);
  });
}

u32 two_queues(Gpu& gpu, bool is_fixed) {
  VkSemaphore done = gpu.make(vkCreateSemaphore, {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO});
  return square_then_reverse(gpu, [&](const Array&) {
    gpu.submit(1, {.signal = done});
    if (is_fixed) gpu.submit(0, {.wait = done});
  });
}

// An execution dependency is enough for that.
u32 overwrites_an_input(Gpu& gpu, bool is_fixed) {
  const Array x = gpu.iota();
  const Array y = gpu.on_host();
  gpu.run(gpu.kernel("square", kSquare), x, y);
  if (is_fixed) gpu.barrier({kShaderRead.stage, 0}, {kTransferWrite.stage, 0});
  vkCmdFillBuffer(gpu.commands, x.buffer, 0, VK_WHOLE_SIZE, 7);
  return finished_sum(gpu, y);
}

u32 overlapping_parts(Gpu& gpu, bool is_fixed) {
  const Array x = gpu.iota();
  const Kernel part = gpu.kernel("part", "y[a + i] = x[a + i] * x[a + i];");
  gpu.bind(part, x, x);
  for (const u32 first : {0U, is_fixed ? kCount / 2 : kCount / 2 - 1}) {
    gpu.push(part, {first});
    gpu.dispatch(kCount / 2);
  }
  return finished_sum(gpu, x);
}

u32 indirect_counts(Gpu& gpu, bool is_fixed) {
  const Array counts = gpu.on_device();
  const Array y = gpu.on_host();
  const VkDispatchIndirectCommand grid{kCount / 64, 1, 1};
  VkCommandBuffer secondary = gpu.begin(VK_COMMAND_BUFFER_LEVEL_SECONDARY);
  vkCmdUpdateBuffer(secondary, counts.buffer, 0, sizeof grid, &grid);
  must(vkEndCommandBuffer(secondary));
  vkCmdExecuteCommands(gpu.commands, 1, &secondary);
  constexpr Side kIndirect{VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT,
                           VK_ACCESS_INDIRECT_COMMAND_READ_BIT};
  gpu.barrier(kTransferWrite, is_fixed ? kIndirect : kShaderRead);
  gpu.bind(gpu.kernel("square", kSquare), gpu.iota(), y);
  vkCmdDispatchIndirect(gpu.commands, counts.buffer, 0);
  return finished_sum(gpu, y);
}

u32 read_before_fence(Gpu& gpu, bool is_fixed) {
  const Array y = gpu.on_host();
  gpu.run(gpu.kernel("square", kSquare), gpu.iota(), y);
  gpu.barrier(kShaderWrite, kHostRead);
  VkFence fence = gpu.submit();
  if (is_fixed) gpu.wait(fence);
  return sum_of(y);
}

// The work is submitted first, and waits for the host to fill its input.
u32 write_after_signal(Gpu& gpu, bool is_fixed) {
  const VkSemaphoreTypeCreateInfo type{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                       VK_SEMAPHORE_TYPE_TIMELINE};
  VkSemaphore filled =
      gpu.make(vkCreateSemaphore, {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type});
  const Array x = gpu.on_host();
  const Array y = gpu.on_host();
  gpu.run(gpu.kernel("square", kSquare), x, y);
  gpu.submit(0, {.wait = filled});
  std::iota(x.words, x.words + kCount, 0);
  const VkSemaphoreSignalInfo signal{VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, filled, 1};
  must(vkSignalSemaphore(gpu.device, &signal));
  if (!is_fixed) x.words[9] = 0;
  return finished_sum(gpu, y);
}

u32 no_host_barrier(Gpu& gpu, bool is_fixed) {
  const Array y = gpu.on_host();
  gpu.run(gpu.kernel("square", kSquare), gpu.iota(), y);
  if (is_fixed) gpu.barrier(kShaderWrite, kHostRead);
  gpu.wait(gpu.submit());
  return sum_of(y);
}

u32 short_range(Gpu& gpu, bool is_fixed) {
  const Array y = gpu.on_host();
  gpu.bind(gpu.kernel("square", kSquare), gpu.iota(), y, is_fixed ? kBytes : kCount);
  gpu.dispatch();
  return finished_sum(gpu, y);
}

u32 long_offset(Gpu& gpu, bool is_fixed) {
  constexpr auto kType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
  const Kernel square = gpu.kernel("square", kSquare, {.type = kType, .flags = 0});
  const VkDescriptorPoolSize room{kType, 2};
  VkDescriptorPool pool =
      gpu.make(vkCreateDescriptorPool,
               {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, 1, &room});
  const VkDescriptorSetAllocateInfo wanted{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                           pool, 1, &square.set_layout};
  VkDescriptorSet set{};
  must(vkAllocateDescriptorSets(gpu.device, &wanted, &set));
  const VkDescriptorUpdateTemplateEntry both{0, 0, 2, kType, 0, sizeof(VkDescriptorBufferInfo)};
  VkDescriptorUpdateTemplate update =
      gpu.make(vkCreateDescriptorUpdateTemplate,
               {VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO, nullptr, 0, 1, &both,
                VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET, square.set_layout});
  const Array y = gpu.on_host();
  const std::array<VkDescriptorBufferInfo, 2> halves{
      {{gpu.iota().buffer, 0, kBytes / 2}, {y.buffer, 0, kBytes / 2}}};
  vkUpdateDescriptorSetWithTemplate(gpu.device, set, update, halves.data());
  vkCmdBindPipeline(gpu.commands, VK_PIPELINE_BIND_POINT_COMPUTE, square.pipeline);
  for (const u32 offset : {0U, 2 * kCount + (is_fixed ? 0 : 256)}) {
    const std::array offsets{offset, offset};
    vkCmdBindDescriptorSets(gpu.commands, VK_PIPELINE_BIND_POINT_COMPUTE, square.layout, 0, 1, &set,
                            2, offsets.data());
    gpu.dispatch(kCount / 2);
  }
  return finished_sum(gpu, y);
}

u32 stray_address(Gpu& gpu, bool is_fixed) {
  const Array y = gpu.on_host();
  const VkBufferDeviceAddressInfo info{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
                                       gpu.iota().buffer};
  const u64 address = vkGetBufferDeviceAddress(gpu.device, &info) + (is_fixed ? 0 : 16);
  const Kernel square = gpu.kernel("square", "y[i] = Words(uvec2(a, b)).at[i] * i;");
  gpu.push(square, {static_cast<u32>(address), static_cast<u32>(address >> 32)});
  gpu.run(square, {}, y);
  return finished_sum(gpu, y);
}

// Its sum is right only if the times rise, and are the same by both ways of reading them.
u32 early_timestamps(Gpu& gpu, bool is_fixed) {
  VkQueryPool pool = gpu.make(vkCreateQueryPool, {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr,
                                                  0, VK_QUERY_TYPE_TIMESTAMP, 2});
  constexpr VkQueryResultFlags kFlags = VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT;
  const Array x = gpu.iota();
  const Array y = gpu.on_host();
  vkCmdResetQueryPool(gpu.commands, pool, 0, 2);
  vkCmdWriteTimestamp(gpu.commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, pool, 0);
  gpu.run(gpu.kernel("square", kSquare), x, y);
  vkCmdWriteTimestamp2(gpu.commands, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, pool, 1);
  if (is_fixed) gpu.barrier(kShaderRead, kTransferWrite);
  vkCmdCopyQueryPoolResults(gpu.commands, pool, 0, 2, x.buffer, 0, sizeof(u64), kFlags);
  const u32 sum = finished_sum(gpu, y);
  std::array<u64, 2> times{};
  must(vkGetQueryPoolResults(gpu.device, pool, 0, 2, sizeof times, times.data(), sizeof(u64),
                             kFlags));
  return times[0] < times[1] && x.words[2] == static_cast<u32>(times[1]) ? sum : 0;
}

u32 short_push_range(Gpu& gpu, bool is_fixed) {
  const Array y = gpu.on_host();
  const Kernel line =
      gpu.kernel("line", "y[i] = a * i * i + b;", {.push_bytes = is_fixed ? 8U : 4U});
  gpu.push(line, is_fixed ? std::vector{1U, 0U} : std::vector{1U});
  gpu.run(line, {}, y);
  return finished_sum(gpu, y);
}

u32 no_descriptor(Gpu& gpu, bool is_fixed) {
  const Array y = gpu.on_host();
  gpu.run(gpu.kernel("square", kSquare), is_fixed ? gpu.iota() : Array(), y);
  return finished_sum(gpu, y);
}

u32 short_upload(Gpu& gpu, bool is_fixed) {
  const Array staging = gpu.on_host();
  const Array x = gpu.on_device();
  const Array y = gpu.on_host();
  std::iota(staging.words, staging.words + kCount - (is_fixed ? 0 : 1), 0);
  const VkBufferCopy all{0, 0, kBytes};
  vkCmdCopyBuffer(gpu.commands, staging.buffer, x.buffer, 1, &all);
  gpu.barrier(kTransferWrite, kShaderRead);
  gpu.run(gpu.kernel("square", kSquare), x, y);
  return finished_sum(gpu, y);
}

// `between` comes after the image is written in GENERAL, and before it is sampled.
u32 number_then_sample(Gpu& gpu, const std::function<void(const Image&)>& between) {
  const Image image(gpu);
  const Array y = gpu.on_host();
  image.number();
  between(image);
  image.sample("at(0) * at(0)", y, kForSampling);
  return finished_sum(gpu, y);
}

u32 wrong_layout(Gpu& gpu, bool is_fixed) {
  return number_then_sample(gpu, [&](const Image& image) {
    image.change(kGeneral, is_fixed ? kForSampling : kGeneral, kShaderWrite);
  });
}

u32 wrong_format(Gpu& gpu, bool is_fixed) {
  return number_then_sample(gpu, [&](const Image& image) {
    gpu.barrier(kShaderWrite, kShaderWrite);
    image.number(is_fixed ? "rgba16f" : "rgba8");
    image.change(kGeneral, kForSampling, kShaderWrite);
  });
}

u32 discards(Gpu& gpu, bool is_fixed) {
  return number_then_sample(gpu, [&](const Image& image) {
    image.change(is_fixed ? kGeneral : VK_IMAGE_LAYOUT_UNDEFINED, kForSampling, kShaderWrite);
  });
}

u32 early_transition(Gpu& gpu, bool is_fixed) {
  return number_then_sample(gpu, [&](const Image& image) {
    image.change(kGeneral, kForSampling, is_fixed ? kShaderWrite : kNothing);
  });
}

// Level 0 is the numbers enlarged, level 1 is that made small again, and level 2 is all ones.
u32 early_blit(Gpu& gpu, bool is_fixed) {
  const Image numbers(gpu);
  const Image levels(gpu, 32, 3);
  const Array y = gpu.on_host();
  numbers.number();
  gpu.barrier(kShaderWrite, kTransferRead);
  numbers.blit(levels, 0, VK_FILTER_NEAREST);
  if (is_fixed) gpu.barrier(kTransferWrite, kTransferRead);
  levels.blit(levels, 1, VK_FILTER_LINEAR);
  const VkClearColorValue ones{{1, 1, 1, 1}};
  const VkImageSubresourceRange last{VK_IMAGE_ASPECT_COLOR_BIT, 2, 1, 0, 1};
  vkCmdClearColorImage(gpu.commands, levels.handle, kGeneral, &ones, 1, &last);
  gpu.barrier(kTransferWrite, kShaderRead);
  levels.sample("at(1) * at(1) * at(2)", y, kGeneral);
  return finished_sum(gpu, y);
}

u32 gap_in_an_array(Gpu& gpu, bool is_fixed) {
  const Array y = gpu.on_host();
  const Kernel pick = gpu.kernel(
      "pick", "y[i] = z[gl_WorkGroupID.x % 2].at[i] * i;",
      {.third = {.declaration = "layout(binding = 2) buffer Z { uint at[]; } z[2];", .count = 2}});
  const VkDescriptorBufferInfo range{gpu.iota().buffer, 0, kBytes};
  for (u32 element = 0; element < (is_fixed ? 2 : 1); ++element) {
    gpu.push_descriptor(pick, {.dstBinding = 2,
                               .dstArrayElement = element,
                               .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                               .pBufferInfo = &range});
  }
  gpu.run(pick, {}, y);
  return finished_sum(gpu, y);
}

u32 overlapping_bases(Gpu& gpu, bool is_fixed) {
  const Array y = gpu.on_host();
  gpu.bind(gpu.kernel("square", kSquare), gpu.iota(), y);
  gpu.dispatch(is_fixed ? 64 : 128);
  vkCmdDispatchBase(gpu.commands, 1, 0, 0, 3, 1, 1);
  return finished_sum(gpu, y);
}

u32 assumes_32(Gpu& gpu, bool is_fixed) {
  VkPhysicalDeviceSubgroupProperties subgroups{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
  VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                         &subgroups};
  vkGetPhysicalDeviceProperties2(gpu.physical, &properties);
  const Array y = gpu.on_host();
  gpu.run(
      gpu.kernel(
          "sums",
          "uint s = subgroupAdd(x[i] * x[i]); if (subgroupElect()) y[i / gl_SubgroupSize] = s;"),
      gpu.iota(), y);
  gpu.finish();
  return sum_of(y, kCount / (is_fixed ? subgroups.subgroupSize : 32));
}

u32 compacts(Gpu& gpu, bool /*is_fixed*/) {
  const Array y = gpu.on_host();
  gpu.run(gpu.kernel("compact", "y[atomicAdd(x[0], 1)] = i * i;"), gpu.iota(), y);
  return finished_sum(gpu, y);
}

u32 draws(Gpu& gpu, bool /*is_fixed*/) {
  vkCmdDraw(gpu.commands, 3, 1, 0, 0);
  return 0;
}

u32 crashes(Gpu& /*gpu*/, bool /*is_fixed*/) { return std::raise(SIGSEGV); }

u32 hangs(Gpu& gpu, bool /*is_fixed*/) {
  gpu.wait(gpu.make(vkCreateFence, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}));
  return 0;
}

const std::map<std::string, u32 (*)(Gpu&, bool)> kScenarios{
    {"no_barrier", no_barrier},
    {"wrong_masks", wrong_masks},
    {"half_a_barrier", half_a_barrier},
    {"early_event", early_event},
    {"two_queues", two_queues},
    {"overwrites_an_input", overwrites_an_input},
    {"overlapping_parts", overlapping_parts},
    {"indirect_counts", indirect_counts},
    {"read_before_fence", read_before_fence},
    {"write_after_signal", write_after_signal},
    {"no_host_barrier", no_host_barrier},
    {"short_range", short_range},
    {"long_offset", long_offset},
    {"short_push_range", short_push_range},
    {"no_descriptor", no_descriptor},
    {"short_upload", short_upload},
    {"stray_address", stray_address},
    {"early_timestamps", early_timestamps},
    {"wrong_layout", wrong_layout},
    {"wrong_format", wrong_format},
    {"discards", discards},
    {"early_transition", early_transition},
    {"early_blit", early_blit},
    {"gap_in_an_array", gap_in_an_array},
    {"overlapping_bases", overlapping_bases},
    {"assumes_32", assumes_32},
    {"compacts", compacts},
    {"draws", draws},
    {"crashes", crashes},
    {"hangs", hangs}};

}  // namespace
}  // namespace lanewise::scenario

int main(int argc, char** argv) {
  using namespace lanewise::scenario;
  constexpr unsigned kSumOfSquares = 5559680;
  const std::vector<std::string> words(argv, argv + argc);
  Gpu gpu;
  bool is_right = true;
  for (const std::string& name : std::span(words).subspan(2)) {
    const unsigned sum = kScenarios.at(name)(gpu, words[1] == "fixed");
    fmt::print("{}\n", sum);
    is_right = is_right && sum == kSumOfSquares;
  }
  return is_right ? 0 : 1;
}
