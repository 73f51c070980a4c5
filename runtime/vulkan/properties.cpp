// What the device says that it is: the profile's limits, at the run's width and with its vendor.

#include "runtime/vulkan/device.hpp"
#include "runtime/vulkan/driver.hpp"

namespace lanewise::runtime::icd {
namespace {

constexpr u32 kManyDescriptors = 1 << 20;
constexpr u64 kLargestMemory = u64{4} << 30;

u32 profile_limit(const char* name) { return static_cast<u32>(driver().profile.limits.at(name)); }

// There are no draws. Programs refuse a device that states less than these, though.
void set_graphics_limits(VkPhysicalDeviceLimits& limits) {
  limits.maxImageDimension1D = limits.maxImageDimension2D = limits.maxImageDimensionCube = 16384;
  limits.maxFramebufferWidth = limits.maxFramebufferHeight = 16384;
  limits.maxViewportDimensions[0] = limits.maxViewportDimensions[1] = 16384;
  limits.viewportBoundsRange[0] = -32768;
  limits.viewportBoundsRange[1] = 32767;
  limits.maxImageDimension3D = limits.maxImageArrayLayers = limits.maxFramebufferLayers = 2048;
  limits.maxTexelBufferElements = 1 << 27;
  limits.maxSamplerAllocationCount = 4000;
  limits.maxPerStageDescriptorSamplers = limits.maxPerStageDescriptorSampledImages = 64;
  limits.maxPerStageDescriptorStorageImages = 16;
  limits.maxPerStageDescriptorInputAttachments = 8;
  limits.maxDescriptorSetSamplers = limits.maxDescriptorSetSampledImages = 384;
  limits.maxDescriptorSetStorageImages = limits.maxDescriptorSetInputAttachments = 96;
  limits.maxVertexInputAttributes = limits.maxVertexInputBindings = 16;
  limits.maxVertexInputAttributeOffset = 2047;
  limits.maxVertexInputBindingStride = 2048;
  limits.maxVertexOutputComponents = limits.maxFragmentInputComponents = 128;
  limits.maxFragmentOutputAttachments = limits.maxColorAttachments = 8;
  limits.maxFragmentCombinedOutputResources = 64;
  limits.subPixelPrecisionBits = limits.subTexelPrecisionBits = limits.mipmapPrecisionBits = 8;
  limits.maxDrawIndexedIndexValue = (1 << 24) - 1;
  limits.maxDrawIndirectCount = limits.maxViewports = limits.maxSampleMaskWords = 1;
  limits.maxSamplerLodBias = 2;
  limits.maxSamplerAnisotropy = 1;
  limits.minTexelOffset = limits.minTexelGatherOffset = -8;
  limits.maxTexelOffset = limits.maxTexelGatherOffset = 7;
  limits.minTexelBufferOffsetAlignment = 256;
  limits.framebufferColorSampleCounts = limits.framebufferDepthSampleCounts =
      limits.framebufferStencilSampleCounts = limits.framebufferNoAttachmentsSampleCounts =
          limits.sampledImageColorSampleCounts = limits.sampledImageDepthSampleCounts =
              limits.sampledImageStencilSampleCounts =
                  VK_SAMPLE_COUNT_1_BIT | VK_SAMPLE_COUNT_4_BIT;
  limits.sampledImageIntegerSampleCounts = limits.storageImageSampleCounts = VK_SAMPLE_COUNT_1_BIT;
  limits.pointSizeRange[0] = limits.pointSizeRange[1] = 1;
  limits.lineWidthRange[0] = limits.lineWidthRange[1] = 1;
}

VkPhysicalDeviceLimits device_limits() {
  constexpr u32 kStages = 6;
  const u32 uniform_buffers = profile_limit("maxPerStageDescriptorUniformBuffers");
  const u32 storage_buffers = profile_limit("maxPerStageDescriptorStorageBuffers");
  VkPhysicalDeviceLimits limits{
      .maxUniformBufferRange = profile_limit("maxUniformBufferRange"),
      .maxStorageBufferRange = profile_limit("maxStorageBufferRange"),
      .maxPushConstantsSize = profile_limit("maxPushConstantsSize"),
      .maxMemoryAllocationCount = 4096,
      .bufferImageGranularity = 1024,
      .maxBoundDescriptorSets = profile_limit("maxBoundDescriptorSets"),
      .maxPerStageDescriptorUniformBuffers = uniform_buffers,
      .maxPerStageDescriptorStorageBuffers = storage_buffers,
      .maxPerStageResources = 128,
      .maxDescriptorSetUniformBuffers = kStages * uniform_buffers,
      .maxDescriptorSetUniformBuffersDynamic = 8,
      .maxDescriptorSetStorageBuffers = kStages * storage_buffers,
      .maxDescriptorSetStorageBuffersDynamic = std::min(storage_buffers, 8U),
      .maxComputeSharedMemorySize = profile_limit("maxComputeSharedMemorySize"),
      .maxComputeWorkGroupCount = {profile_limit("maxComputeWorkGroupCount[0]"),
                                   profile_limit("maxComputeWorkGroupCount[1]"),
                                   profile_limit("maxComputeWorkGroupCount[2]")},
      .maxComputeWorkGroupInvocations = profile_limit("maxComputeWorkGroupInvocations"),
      .maxComputeWorkGroupSize = {profile_limit("maxComputeWorkGroupSize[0]"),
                                  profile_limit("maxComputeWorkGroupSize[1]"),
                                  profile_limit("maxComputeWorkGroupSize[2]")},
      .minMemoryMapAlignment = 64,
      .minUniformBufferOffsetAlignment = profile_limit("minUniformBufferOffsetAlignment"),
      .minStorageBufferOffsetAlignment = profile_limit("minStorageBufferOffsetAlignment"),
      .timestampComputeAndGraphics = VK_TRUE,
      .timestampPeriod = 1,
      .discreteQueuePriorities = 2,
      .optimalBufferCopyOffsetAlignment = 1,
      .optimalBufferCopyRowPitchAlignment = 1,
      .nonCoherentAtomSize = 64};
  set_graphics_limits(limits);
  return limits;
}

VkPhysicalDeviceVulkan11Properties properties_of_11(u32 lanes) {
  constexpr VkSubgroupFeatureFlags kBasicToQuad = 0xff;
  VkPhysicalDeviceVulkan11Properties v11{.deviceUUID = "lanewise device",
                                         .driverUUID = "lanewise driver",
                                         .subgroupSize = lanes,
                                         .subgroupSupportedStages = VK_SHADER_STAGE_COMPUTE_BIT,
                                         .subgroupSupportedOperations = kBasicToQuad,
                                         .subgroupQuadOperationsInAllStages = VK_TRUE,
                                         .maxMultiviewViewCount = 6,
                                         .maxMultiviewInstanceIndex = (1 << 27) - 1,
                                         .maxPerSetDescriptors = 1024,
                                         .maxMemoryAllocationSize = kLargestMemory};
#ifdef VK_KHR_shader_subgroup_rotate
  v11.subgroupSupportedOperations |=
      VK_SUBGROUP_FEATURE_ROTATE_BIT_KHR | VK_SUBGROUP_FEATURE_ROTATE_CLUSTERED_BIT_KHR;
#endif
  if (lanes < 4) v11.subgroupSupportedOperations &= ~VK_SUBGROUP_FEATURE_QUAD_BIT;
  return v11;
}

VkPhysicalDeviceVulkan12Properties properties_of_12() {
  VkPhysicalDeviceVulkan12Properties v12{
      .driverName = "lanewise",
      .driverInfo = "a simulator, which has passed no conformance test",
      .conformanceVersion = {1, 0, 0, 0},  // wgpu hides a device that states 0.
      .denormBehaviorIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL,
      .roundingModeIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL,
      .maxUpdateAfterBindDescriptorsInAllPools = kManyDescriptors,
      .maxPerStageDescriptorUpdateAfterBindSamplers = kManyDescriptors,
      .maxPerStageDescriptorUpdateAfterBindUniformBuffers = kManyDescriptors,
      .maxPerStageDescriptorUpdateAfterBindStorageBuffers = kManyDescriptors,
      .maxPerStageDescriptorUpdateAfterBindSampledImages = kManyDescriptors,
      .maxPerStageDescriptorUpdateAfterBindStorageImages = kManyDescriptors,
      .maxPerStageUpdateAfterBindResources = kManyDescriptors,
      .maxDescriptorSetUpdateAfterBindSamplers = kManyDescriptors,
      .maxDescriptorSetUpdateAfterBindUniformBuffers = kManyDescriptors,
      .maxDescriptorSetUpdateAfterBindUniformBuffersDynamic = 8,
      .maxDescriptorSetUpdateAfterBindStorageBuffers = kManyDescriptors,
      .maxDescriptorSetUpdateAfterBindStorageBuffersDynamic = 8,
      .maxDescriptorSetUpdateAfterBindSampledImages = kManyDescriptors,
      .maxDescriptorSetUpdateAfterBindStorageImages = kManyDescriptors,
      .supportedDepthResolveModes = VK_RESOLVE_MODE_SAMPLE_ZERO_BIT,
      .supportedStencilResolveModes = VK_RESOLVE_MODE_SAMPLE_ZERO_BIT,
      .maxTimelineSemaphoreValueDifference = ~u64{0},
      .framebufferIntegerColorSampleCounts = VK_SAMPLE_COUNT_1_BIT};
  for (VkBool32* control :
       {&v12.shaderSignedZeroInfNanPreserveFloat16, &v12.shaderSignedZeroInfNanPreserveFloat32,
        &v12.shaderSignedZeroInfNanPreserveFloat64, &v12.shaderDenormPreserveFloat16,
        &v12.shaderDenormPreserveFloat32, &v12.shaderDenormPreserveFloat64,
        &v12.shaderDenormFlushToZeroFloat16, &v12.shaderDenormFlushToZeroFloat32,
        &v12.shaderDenormFlushToZeroFloat64, &v12.shaderRoundingModeRTEFloat16,
        &v12.shaderRoundingModeRTEFloat32, &v12.shaderRoundingModeRTEFloat64,
        &v12.shaderRoundingModeRTZFloat16, &v12.shaderRoundingModeRTZFloat32,
        &v12.shaderRoundingModeRTZFloat64}) {
    *control = VK_TRUE;
  }
  return v12;
}

// There is one width, so that a run at 64 lanes is one.
VkPhysicalDeviceVulkan13Properties properties_of_13(u32 lanes) {
  return {.minSubgroupSize = lanes,
          .maxSubgroupSize = lanes,
          .maxComputeWorkgroupSubgroups = profile_limit("maxComputeWorkGroupInvocations"),
          .requiredSubgroupSizeStages = VK_SHADER_STAGE_COMPUTE_BIT,
          .maxInlineUniformBlockSize = 256,
          .maxPerStageDescriptorInlineUniformBlocks = 4,
          .maxPerStageDescriptorUpdateAfterBindInlineUniformBlocks = 4,
          .maxDescriptorSetInlineUniformBlocks = 4,
          .maxDescriptorSetUpdateAfterBindInlineUniformBlocks = 4,
          .maxInlineUniformTotalSize = 1024,
          .integerDotProduct4x8BitPackedUnsignedAccelerated = VK_TRUE,
          .integerDotProduct4x8BitPackedSignedAccelerated = VK_TRUE,
          .storageTexelBufferOffsetAlignmentBytes = 256,
          .uniformTexelBufferOffsetAlignmentBytes = 256,
          .maxBufferSize = kLargestMemory};
}

}  // namespace

// It says that it is discrete, since some programs refuse a CPU.
const Properties& device_properties() {
  const RunSettings& settings = driver().settings();
  static const Properties kProperties{{.apiVersion = VK_API_VERSION_1_3,
                                       .driverVersion = 1,
                                       .vendorID = Vendor::named(settings.vendor).id,
                                       .deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU,
                                       .deviceName = "lanewise simulator",
                                       .pipelineCacheUUID = "lanewise caches",
                                       .limits = device_limits()},
                                      properties_of_11(settings.lanes),
                                      properties_of_12(),
                                      properties_of_13(settings.lanes)};
  return kProperties;
}

bool offers_feature(std::string_view name) {
  static constexpr std::string_view kFeatures =
      // What Vulkan 1.3 requires, though some of it is for drawing.
      " robustBufferAccess multiview imagelessFramebuffer separateDepthStencilLayouts"
      " dynamicRendering robustImageAccess shaderDemoteToHelperInvocation shaderTerminateInvocation"
      " hostQueryReset timelineSemaphore bufferDeviceAddress inlineUniformBlock privateData"
      " pipelineCreationCacheControl synchronization2 maintenance4"
      " descriptorBindingStorageBufferUpdateAfterBind descriptorBindingUniformBufferUpdateAfterBind"
      " descriptorBindingUpdateUnusedWhilePending descriptorBindingPartiallyBound"
      // Images, and arrays of descriptors.
      " shaderImageGatherExtended shaderStorageImageExtendedFormats samplerMirrorClampToEdge"
      " shaderStorageImageReadWithoutFormat shaderStorageImageWriteWithoutFormat"
      " shaderImageInt64Atomics shaderImageFloat32Atomics shaderImageFloat32AtomicAdd"
      " shaderImageFloat32AtomicMinMax descriptorIndexing runtimeDescriptorArray"
      " descriptorBindingVariableDescriptorCount descriptorBindingSampledImageUpdateAfterBind"
      " descriptorBindingStorageImageUpdateAfterBind"
      " descriptorBindingUniformTexelBufferUpdateAfterBind"
      " descriptorBindingStorageTexelBufferUpdateAfterBind"
      // Numbers, and how they are stored.
      " shaderFloat64 shaderFloat16 shaderInt64 shaderInt16 shaderInt8 shaderBFloat16Type"
      " shaderBFloat16DotProduct shaderFloat8 shaderIntegerDotProduct shaderFloatControls2"
      " storageBuffer16BitAccess uniformAndStorageBuffer16BitAccess storagePushConstant16"
      " storageBuffer8BitAccess uniformAndStorageBuffer8BitAccess storagePushConstant8"
      " scalarBlockLayout uniformBufferStandardLayout variablePointers "
      "variablePointersStorageBuffer"
      " workgroupMemoryExplicitLayout workgroupMemoryExplicitLayoutScalarBlockLayout"
      " workgroupMemoryExplicitLayout8BitAccess workgroupMemoryExplicitLayout16BitAccess"
      " shaderZeroInitializeWorkgroupMemory"
      // Atomics and the memory model.
      " shaderBufferInt64Atomics shaderSharedInt64Atomics vulkanMemoryModel"
      " vulkanMemoryModelDeviceScope vulkanMemoryModelAvailabilityVisibilityChains"
      " shaderBufferFloat16Atomics shaderBufferFloat16AtomicAdd shaderBufferFloat16AtomicMinMax"
      " shaderBufferFloat32Atomics shaderBufferFloat32AtomicAdd shaderBufferFloat32AtomicMinMax"
      " shaderBufferFloat64Atomics shaderBufferFloat64AtomicAdd shaderBufferFloat64AtomicMinMax"
      " shaderSharedFloat16Atomics shaderSharedFloat16AtomicAdd shaderSharedFloat16AtomicMinMax"
      " shaderSharedFloat32Atomics shaderSharedFloat32AtomicAdd shaderSharedFloat32AtomicMinMax"
      " shaderSharedFloat64Atomics shaderSharedFloat64AtomicAdd shaderSharedFloat64AtomicMinMax"
      // Subgroups, and the rest.
      " subgroupSizeControl computeFullSubgroups subgroupBroadcastDynamicId"
      " shaderSubgroupExtendedTypes shaderSubgroupUniformControlFlow shaderMaximalReconvergence"
      " shaderSubgroupRotate shaderSubgroupRotateClustered cooperativeMatrix shaderSubgroupClock"
      " shaderDeviceClock shaderExpectAssume ";
  if (name.ends_with("ArrayDynamicIndexing") || name.ends_with("ArrayNonUniformIndexing"))
    return !name.starts_with("shaderInputAttachment");
  return kFeatures.find(fmt::format(" {} ", name)) != std::string_view::npos;
}

}  // namespace lanewise::runtime::icd
