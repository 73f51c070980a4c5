#include "runtime/vulkan/bound_images.hpp"

namespace lanewise::runtime::icd {

void BoundImages::follow_layouts(const vulkan::Binding& binding, const ImageDescriptor& descriptor,
                                 sim::Resource& resource) {
  const VkImageLayout stated = descriptor.layout;
  const bool is_storage = binding.image.value().is_storage;
  const bool is_for_reading = stated == VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL ||
                              stated == VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL;
  const bool is_allowed = stated == VK_IMAGE_LAYOUT_GENERAL || (is_for_reading && !is_storage);
  ImageObject& image = *descriptor.view->image;
  for (const ImageObject::Part part : descriptor.view->parts) {
    const ImageObject::State& state = image.state(part);
    resource.was_discarded |= state.was_discarded;
    if (state.layout == stated && is_allowed) continue;
    misplaced_.push_back(
        {binding.name, image.bytes(part),
         fmt::format("{} in {}, and {}", image.name_of(part), layout_name(state.layout),
                     !is_allowed && is_storage ? "a storage image needs GENERAL"
                     : !is_allowed ? "a sampled image needs SHADER_READ_ONLY_OPTIMAL or GENERAL"
                                   : "its descriptor says " + layout_name(stated))});
  }
}

sim::ResourceHandle BoundImages::add(const vulkan::Binding& binding, const std::string& name,
                                     const ImageDescriptor* descriptor, std::string_view lack) {
  if (descriptor == nullptr) return views_.add(name, {}, {.lack = std::string(lack)});
  sim::Resource resource{.is_robust = are_robust_};
  sim::Range range;
  if (descriptor->sampler) resource.sampler = descriptor->sampler->state;
  if (binding.image && descriptor->texels) {
    resource.image = descriptor->texels->view;
    range = descriptor->texels->range;
  } else if (binding.image && descriptor->view) {
    resource.image = descriptor->view->view;
    range = {descriptor->view->image->address, descriptor->view->view.bytes()};
  }
  if (resource.image && driver().memory().holding(range) == nullptr)
    return views_.add(name, {}, {.lack = "its memory has been freed, or was never bound"});
  if (resource.image && descriptor->view) follow_layouts(binding, *descriptor, resource);
  if (binding.image && !binding.image->is_storage) sampled_.insert(binding.name);
  return views_.add(name, range, std::move(resource));
}

void BoundImages::check_layouts(const sim::Touched& touched, const std::string& label) const {
  for (const auto& [variable, bytes, text] : misplaced_) {
    if (variable != touched.variable ||
        !touched.bytes.first_within(bytes.address, bytes.address + bytes.size))
      continue;
    Finding finding{.kind = FindingKind::invalid_call,
                    .message = fmt::format("{} uses `{}`, which is {}", label, variable, text),
                    .locations = {touched.location}};
    finding.locations.front().message = touched.writes ? "it is written here" : "it is read here";
    return driver().simulation.report(std::move(finding));
  }
}

}  // namespace lanewise::runtime::icd
