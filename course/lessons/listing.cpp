#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"
#include "course/lessons/blanks.hpp"
#include "course/lessons/excerpt.hpp"
#include "course/lessons/lesson.hpp"
#include "course/lessons/small_case.hpp"

namespace lanewise {
namespace {

// An exercise's own file comes after any clear or count that prepares for it.
Pass own_pass(const Variant& variant) {
  const Plan plan = small_plan(variant, nominal_device());
  const auto file_of = [](const Pass& pass) { return pass.cuda->code.source.name; };
  return *std::ranges::find(plan.passes, file_of(plan.passes.back()), file_of);
}

std::string numbers_of(const Dim3& size) {
  return fmt::format("{}, {}, {}", size.x, size.y, size.z);
}

// The built-in exercises pass nothing but whole buffers and scalars.
struct ArgumentTexts {
  explicit ArgumentTexts(const Launch& launch) {
    for (const Argument& argument : launch.args) {
      const auto* pointer = std::get_if<Pointer>(&argument.value);
      all.push_back(pointer != nullptr ? pointer->buffer
                                       : std::get<Element>(argument.value).to_string());
      (pointer != nullptr ? buffers : scalars).push_back(all.back());
    }
  }

  std::vector<std::string> all;
  std::vector<std::string> buffers;
  std::vector<std::string> scalars;
};

}  // namespace

Listing listing_of(const Variant& variant) {
  const Pass pass = own_pass(variant);
  Listing listing{excerpt_of(pass.cuda->code), excerpt_of(pass.vulkan->code)};
  for (Source* source : {&listing.kernel, &listing.shader})
    source->text = without_marks(source->text);
  return listing;
}

Listing launch_of(const Variant& variant) {
  const Pass pass = own_pass(variant);
  const Launch& kernel = *pass.cuda;
  const Launch& shader = *pass.vulkan;
  const ArgumentTexts given(shader);
  const std::string title =
      std::string(trimmed("The launch " + to_string(small_params(variant, nominal_device()))));
  return {{title + ", in CUDA", fmt::format("const dim3 block({});  // threads in a block\n"
                                            "const dim3 grid({});  // blocks\n"
                                            "{}<<<grid, block>>>({});  // starts them all\n",
                                            numbers_of(kernel.block), numbers_of(kernel.grid),
                                            kernel.code.entry, join(ArgumentTexts(kernel).all))},
          {"and in Vulkan",
           fmt::format("vkCmdBindPipeline(...);  // with a block of {}\n"
                       "vkCmdBindDescriptorSets(...);  // {}\n{}"
                       "vkCmdDispatch(commands, {});  // starts them all\n",
                       numbers_of(shader.block), join(given.buffers),
                       given.scalars.empty()
                           ? ""
                           : fmt::format("vkCmdPushConstants(...);  // {}\n", join(given.scalars)),
                       numbers_of(shader.grid))}};
}

}  // namespace lanewise
