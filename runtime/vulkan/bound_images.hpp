#pragma once

#include "runtime/vulkan/driver.hpp"
#include "runtime/vulkan/pipeline.hpp"
#include "simulator/memory/views.hpp"

namespace lanewise::runtime::icd {

// The images, samplers and texel buffers of one dispatch.
class BoundImages {
 public:
  explicit BoundImages(bool are_robust) : are_robust_(are_robust) {}

  // `descriptor` is null if the program gave none, and `lack` then says why.
  sim::ResourceHandle add(const vulkan::Binding& binding, const std::string& name,
                          const ImageDescriptor* descriptor, std::string_view lack);
  [[nodiscard]] sim::Views& views() { return views_; }

  // Reports it if that line of the shader used an image in the wrong layout.
  void check_layouts(const sim::Touched& touched, const std::string& label) const;
  [[nodiscard]] bool is_sampled(const sim::Touched& touched) const {
    return sampled_.contains(touched.variable);
  }

 private:
  // A fault only where it is touched, since a view may hold levels that are in use elsewhere.
  struct Misplaced {
    std::string variable;
    sim::Range bytes;
    std::string text;
  };

  void follow_layouts(const vulkan::Binding& binding, const ImageDescriptor& descriptor,
                      sim::Resource& resource);

  bool are_robust_;
  sim::Views views_{driver().memory()};
  std::vector<Misplaced> misplaced_;
  std::set<std::string> sampled_;
};

}  // namespace lanewise::runtime::icd
