// Sort, scan, reduce, compaction and histogram for Vulkan 1.2, recorded into your command buffer.
// With volk, include volk.h first. docs/library.md has an example.
//
//   1. lwGetRequirements says what to enable on the device.
//   2. lwCreateLibrary makes the library on that device.
//   3. lwGetScratchSize says how large a buffer the calls need.
//   4. lwCmdSort and the others record compute dispatches.
//
// Zero is the default for every member. Any threads may share a library, each with its own command
// buffer. A call that fails has recorded nothing.
#ifndef LANEWISE_PRIMITIVES_H
#define LANEWISE_PRIMITIVES_H

#include <vulkan/vulkan_core.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct LwLibrary_T* LwLibrary;

typedef enum LwResult {
  LW_SUCCESS = 0,
  LW_ERROR_INVALID_ARGUMENT = -1,     // a null pointer or handle, or a value out of its range
  LW_ERROR_FEATURE_NOT_PRESENT = -2,  // the device cannot run one of the primitives asked for
  LW_ERROR_FEATURE_NOT_ENABLED = -3,  // it can, and was created without a requirement
  LW_ERROR_PRIMITIVE_NOT_CHOSEN = -4,
  LW_ERROR_COUNT_TOO_LARGE = -5,
  LW_ERROR_BUFFER_TOO_SMALL = -6,
  LW_ERROR_BUFFER_MISALIGNED = -7,
  LW_ERROR_BUFFERS_OVERLAP = -8,
  LW_ERROR_OUT_OF_MEMORY = -9,
  LW_ERROR_DRIVER = -10,  // it failed to make a pipeline or a layout
  LW_RESULT_MAX_ENUM = 0x7FFFFFFF
} LwResult;

// A sentence for a log. It is never null.
const char* lwDescribeResult(LwResult result);

// Setting up

typedef enum LwPrimitiveFlagBits {
  LW_PRIMITIVE_SORT_KEYS_BIT = 0x01,
  LW_PRIMITIVE_SORT_PAIRS_BIT = 0x02,
  LW_PRIMITIVE_SCAN_BIT = 0x04,
  LW_PRIMITIVE_REDUCE_BIT = 0x08,
  LW_PRIMITIVE_COMPACT_BIT = 0x10,
  LW_PRIMITIVE_HISTOGRAM_BIT = 0x20,
  LW_PRIMITIVE_ALL = 0x3F
} LwPrimitiveFlagBits;
typedef VkFlags LwPrimitiveFlags;

typedef struct LwTarget {
  PFN_vkGetInstanceProcAddr getInstanceProcAddr;  // the loader's or volk's
  VkInstance instance;                            // made for Vulkan 1.2 or later
  VkPhysicalDevice physicalDevice;
  LwPrimitiveFlags primitives;  // those that you will call
} LwTarget;

// Enable these extensions, and the features that are VK_TRUE. The structs come chained, so
// `&features` can be VkDeviceCreateInfo's pNext as long as this is not moved. Add your own
// features to them, or copy these into a chain of yours.
typedef struct LwRequirements {
  uint32_t extensionCount;
  const char* extensionNames[8];
  VkPhysicalDeviceFeatures2 features;
  VkPhysicalDeviceVulkan12Features vulkan12;
  VkPhysicalDeviceSubgroupSizeControlFeaturesEXT subgroupSizeControl;
  // Wanted where the device has it, and never needed. It lets a driver leave out bounds checks.
  VkPhysicalDevicePipelineRobustnessFeaturesEXT pipelineRobustness;
  const char* pMissing;  // after LW_ERROR_FEATURE_NOT_PRESENT, what the device lacks
} LwRequirements;

LwResult lwGetRequirements(const LwTarget* pTarget, LwRequirements* pRequirements);

typedef struct LwLibraryCreateInfo {
  LwTarget target;
  VkDevice device;
  const VkDeviceCreateInfo* pDeviceCreateInfo;  // its extensions and features are read
  VkPipelineCache pipelineCache;                // optional; it must outlive the library
  const VkAllocationCallbacks* pAllocator;      // optional; for Vulkan's objects
} LwLibraryCreateInfo;

LwResult lwCreateLibrary(const LwLibraryCreateInfo* pCreateInfo, LwLibrary* pLibrary);

// No command buffer that it was recorded into may be pending. A null library is ignored.
void lwDestroyLibrary(LwLibrary library);

// Enough for any one call of `primitives` on up to `count` elements. It may be 0.
LwResult lwGetScratchSize(LwLibrary library, LwPrimitiveFlags primitives, uint32_t count,
                          VkDeviceSize* pSize);

// Recording
//
// Buffers need VK_BUFFER_USAGE_STORAGE_BUFFER_BIT. The offset of an array or of scratch is a
// multiple of 16 and of minStorageBufferOffsetAlignment, and that of a single word a multiple of 4.
// What a call writes may overlap nothing else of that call's, except where the sort allows it.
//
// Every access is a compute shader's read or write. A call has its own barriers inside; those
// before and after it are yours, for scratch too. Scratch may hold anything. Afterwards, bind your
// compute pipeline, its descriptor sets and your push constants again.

typedef enum LwType {
  LW_TYPE_UINT32 = 0,
  LW_TYPE_INT32 = 1,
  LW_TYPE_FLOAT32 = 2,
  LW_TYPE_MAX_ENUM = 0x7FFFFFFF
} LwType;

// How many elements a call takes: `value`, or if there is a `buffer`, the uint32_t at `offset` in
// it when the commands run, up to `value`. Sizes are always held to `value`.
typedef struct LwCount {
  uint32_t value;
  VkBuffer buffer;
  VkDeviceSize offset;
} LwCount;

// A stable sort of up to 2^30 - 1 keys. Floats are in IEEE 754's total order: -0 is below +0, and a
// NaN lies beyond the infinity of its sign.
typedef struct LwSortInfo {
  LwCount count;
  VkDescriptorBufferInfo keys;
  VkDescriptorBufferInfo sortedKeys;    // may be `keys` itself
  VkDescriptorBufferInfo values;        // optional: 32 bits for each key
  VkDescriptorBufferInfo sortedValues;  // may be `values` itself
  VkDescriptorBufferInfo scratch;
  LwType keyType;
  VkBool32 descending;
  // Only these bits count, of a key's rank among all values of its type; for LW_TYPE_UINT32 that is
  // the key itself. A `bitCount` of 0 means all from `firstBit` up. Each 8 take one pass.
  uint32_t firstBit;
  uint32_t bitCount;
} LwSortInfo;

LwResult lwCmdSort(LwLibrary library, VkCommandBuffer commandBuffer, const LwSortInfo* pInfo);

// Wrapping prefix sums of 32-bit integers.
typedef struct LwScanInfo {
  LwCount count;
  VkDescriptorBufferInfo input;
  VkDescriptorBufferInfo output;
  VkDescriptorBufferInfo scratch;
  VkBool32 inclusive;  // an element's sum includes itself
} LwScanInfo;

LwResult lwCmdScan(LwLibrary library, VkCommandBuffer commandBuffer, const LwScanInfo* pInfo);

// A sum. Integers wrap. Floats are added in a fixed order, so the result repeats.
typedef struct LwReduceInfo {
  LwCount count;
  VkDescriptorBufferInfo input;
  VkDescriptorBufferInfo sum;  // a single word
  VkDescriptorBufferInfo scratch;
  LwType type;
  VkBool32 scratchLeftByReduce;  // The last to write it was lwCmdReduce, which saves a dispatch.
} LwReduceInfo;

LwResult lwCmdReduce(LwLibrary library, VkCommandBuffer commandBuffer, const LwReduceInfo* pInfo);

// Keeps the 32-bit elements that are not zero, in order.
typedef struct LwCompactInfo {
  LwCount count;
  VkDescriptorBufferInfo input;
  VkDescriptorBufferInfo output;     // with room for all
  VkDescriptorBufferInfo keptCount;  // a single word
  VkDescriptorBufferInfo scratch;
} LwCompactInfo;

LwResult lwCmdCompact(LwLibrary library, VkCommandBuffer commandBuffer, const LwCompactInfo* pInfo);

// Counts bytes. It needs no scratch.
typedef struct LwHistogramInfo {
  LwCount count;
  VkDescriptorBufferInfo input;
  VkDescriptorBufferInfo bins;  // 256 of uint32_t, which are overwritten
} LwHistogramInfo;

LwResult lwCmdHistogram(LwLibrary library, VkCommandBuffer commandBuffer,
                        const LwHistogramInfo* pInfo);

#ifdef __cplusplus
}
#endif

#endif
