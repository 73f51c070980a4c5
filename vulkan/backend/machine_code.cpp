#include "vulkan/backend/machine_code.hpp"

#include "common/error.hpp"
#include "vulkan/backend/nvidia_cache.hpp"
#include "vulkan/backend/patch.hpp"
#include "vulkan/backend/pipeline.hpp"
#include "vulkan/frontend/compiler.hpp"

namespace lanewise::vulkan {
namespace {

// Mesa's drivers give it among their forms of the shader.
std::string assembly_of(VkDevice device, VkPipeline pipeline) {
  const VkPipelineExecutableInfoKHR executable{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, .pipeline = pipeline};
  const auto list = [&](auto* count, auto* items) {
    LANEWISE_VK(
        vkGetPipelineExecutableInternalRepresentationsKHR(device, &executable, count, items));
  };
  auto forms = enumerate<VkPipelineExecutableInternalRepresentationKHR>(
      list, {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR});
  for (auto& form : forms) {
    if (!std::string_view(form.name).ends_with("Assembly")) continue;
    std::string text(form.dataSize, '\0');
    form.pData = text.data();
    u32 count = count_of(forms);
    list(&count, forms.data());
    std::erase(text, '\0');
    return text;
  }
  return "";
}

std::string contents_of(VkDevice device, VkPipelineCache cache) {
  std::size_t size = 0;
  LANEWISE_VK(vkGetPipelineCacheData(device, cache, &size, nullptr));
  std::string bytes(size, '\0');
  LANEWISE_VK(vkGetPipelineCacheData(device, cache, &size, bytes.data()));
  return bytes;
}

}  // namespace

MachineCode machine_code(const Context& context, const Launch& launch) {
  if (!context.has("pipelineExecutableInfo"))
    throw Unsupported("the driver lacks VK_KHR_pipeline_executable_properties");
  require_within_limits({.block = launch.block}, context.adapter().device);
  const Shader shader(compile(launch.code), launch);
  const auto cache =
      LANEWISE_VK_CREATE(PipelineCache, context.device(),
                         VkPipelineCacheCreateInfo{VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO});
  const Pipeline pipeline(context, patched_for_driver(shader.module()),
                          reflect(shader, launch.shader), launch.shader, cache.get());
  if (context.has("VK_NV_shader_sm_builtins") && pipeline.stats().code_bytes) {
    return {.binary = code_in_nvidia_cache(contents_of(context.device(), cache.get()),
                                           *pipeline.stats().code_bytes),
            .figures = figures_of(pipeline.stats())};
  }
  MachineCode code{.text = assembly_of(context.device(), pipeline.handle()),
                   .figures = driver_figures(context.device(), pipeline.handle())};
  if (code.text.empty()) throw Unsupported("the driver does not show its machine code");
  std::erase_if(code.figures, [](const Figure& figure) {
    return figure.name.ends_with("hash") || figure.name == "Hash";
  });
  return code;
}

}  // namespace lanewise::vulkan
