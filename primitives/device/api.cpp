// The C interface.

#include "primitives/device/library.hpp"
#include "primitives/device/refusal.hpp"

struct LwLibrary_T : lanewise::primitives::Library {
  using Library::Library;
};

namespace lanewise::primitives {
namespace {

bool is_known(LwType type) { return static_cast<u32>(type) <= LW_TYPE_FLOAT32; }

Call call_of(const LwSortInfo& info) {
  require(is_known(info.keyType) && info.firstBit < 32 && info.bitCount <= 32 - info.firstBit);
  Call call{.primitive = Primitive::sort_keys,
            .count = info.count,
            .buffers = {{Slot::x, info.keys}, {Slot::y, info.sortedKeys}},
            .scratch = info.scratch,
            .key_type = info.keyType,
            .descending = info.descending != VK_FALSE,
            .first_bit = info.firstBit,
            .bit_count = info.bitCount > 0 ? info.bitCount : 32 - info.firstBit};
  if (info.values.buffer != VK_NULL_HANDLE || info.sortedValues.buffer != VK_NULL_HANDLE) {
    call.primitive = Primitive::sort_pairs;
    call.buffers.insert({{Slot::x_values, info.values}, {Slot::y_values, info.sortedValues}});
  }
  return call;
}

Call call_of(const LwScanInfo& info) {
  return {info.inclusive != VK_FALSE ? Primitive::inclusive_scan : Primitive::exclusive_scan,
          info.count,
          {{Slot::x, info.input}, {Slot::y, info.output}},
          info.scratch};
}

Call call_of(const LwReduceInfo& info) {
  require(is_known(info.type));
  return {.primitive = info.type == LW_TYPE_FLOAT32 ? Primitive::reduce_f32 : Primitive::reduce_u32,
          .count = info.count,
          .buffers = {{Slot::x, info.input}, {Slot::y, info.sum}},
          .scratch = info.scratch,
          .clears_counter = info.scratchLeftByReduce == VK_FALSE};
}

Call call_of(const LwCompactInfo& info) {
  return {Primitive::compact,
          info.count,
          {{Slot::x, info.input}, {Slot::y, info.output}, {Slot::count, info.keptCount}},
          info.scratch};
}

Call call_of(const LwHistogramInfo& info) {
  return {Primitive::histogram, info.count, {{Slot::x, info.input}, {Slot::y, info.bins}}};
}

template <class Info>
LwResult record(LwLibrary library, VkCommandBuffer commands, const Info* info) {
  return result_of([&] {
    require(library != nullptr && info != nullptr);
    library->record(commands, call_of(*info));
  });
}

}  // namespace
}  // namespace lanewise::primitives

using lanewise::primitives::PhysicalDevice;
using lanewise::primitives::record;
using lanewise::primitives::require;
using lanewise::primitives::result_of;

const char* lwDescribeResult(LwResult result) {
  switch (result) {
    case LW_SUCCESS: return "success";
    case LW_ERROR_INVALID_ARGUMENT:
      return "a pointer or handle is null, or a value is out of range";
    case LW_ERROR_FEATURE_NOT_PRESENT: return "the device lacks something; see pMissing";
    case LW_ERROR_FEATURE_NOT_ENABLED:
      return "the instance or the device was made without what lwGetRequirements asks for";
    case LW_ERROR_PRIMITIVE_NOT_CHOSEN: return "the library was made without this primitive";
    case LW_ERROR_COUNT_TOO_LARGE:
      return "the count is over the primitive's limit, or the device's maxStorageBufferRange";
    case LW_ERROR_BUFFER_TOO_SMALL: return "a buffer's range is too small for the count";
    case LW_ERROR_BUFFER_MISALIGNED: return "a buffer's offset is misaligned";
    case LW_ERROR_BUFFERS_OVERLAP: return "a buffer that is written overlaps another";
    case LW_ERROR_OUT_OF_MEMORY: return "out of memory";
    case LW_ERROR_DRIVER: return "the driver failed to make a pipeline or a layout";
    case LW_RESULT_MAX_ENUM: break;
  }
  return "an unknown result";
}

LwResult lwGetRequirements(const LwTarget* pTarget, LwRequirements* pRequirements) {
  return result_of([&] {
    require(pTarget != nullptr && pRequirements != nullptr);
    *pRequirements = {};
    const PhysicalDevice physical(*pTarget);
    pRequirements->pMissing = physical.missing();
    require(pRequirements->pMissing == nullptr, LW_ERROR_FEATURE_NOT_PRESENT);
    physical.fill(*pRequirements);
  });
}

LwResult lwCreateLibrary(const LwLibraryCreateInfo* pCreateInfo, LwLibrary* pLibrary) {
  return result_of([&] {
    require(pLibrary != nullptr);
    *pLibrary = nullptr;
    require(pCreateInfo != nullptr && pCreateInfo->device != nullptr &&
            pCreateInfo->pDeviceCreateInfo != nullptr);
    *pLibrary = new LwLibrary_T(*pCreateInfo, PhysicalDevice(pCreateInfo->target));
  });
}

void lwDestroyLibrary(LwLibrary library) { delete library; }

LwResult lwGetScratchSize(LwLibrary library, LwPrimitiveFlags primitives, uint32_t count,
                          VkDeviceSize* pSize) {
  return result_of([&] {
    require(library != nullptr && pSize != nullptr);
    *pSize = library->scratch_size(primitives, count);
  });
}

LwResult lwCmdSort(LwLibrary library, VkCommandBuffer commandBuffer, const LwSortInfo* pInfo) {
  return record(library, commandBuffer, pInfo);
}

LwResult lwCmdScan(LwLibrary library, VkCommandBuffer commandBuffer, const LwScanInfo* pInfo) {
  return record(library, commandBuffer, pInfo);
}

LwResult lwCmdReduce(LwLibrary library, VkCommandBuffer commandBuffer, const LwReduceInfo* pInfo) {
  return record(library, commandBuffer, pInfo);
}

LwResult lwCmdCompact(LwLibrary library, VkCommandBuffer commandBuffer,
                      const LwCompactInfo* pInfo) {
  return record(library, commandBuffer, pInfo);
}

LwResult lwCmdHistogram(LwLibrary library, VkCommandBuffer commandBuffer,
                        const LwHistogramInfo* pInfo) {
  return record(library, commandBuffer, pInfo);
}
