#pragma once

// CUDA's arrays, and the texture and surface objects over them and over plain memory.

#include "runtime/cuda/allocations.hpp"
#include "runtime/cuda/handles.hpp"
#include "simulator/memory/views.hpp"

namespace lanewise::cudart {

// An array, a mipmapped one, or one level of that. Its texels are dense, in device memory.
struct CudaArray {
  ChannelFormat channels{};
  Extent extent{};  // as it was asked for
  u32 flags = 0;
  Address address = 0;
  ImageView view;              // with the format of its elements as they are
  std::vector<Handle> levels;  // of a mipmapped one
  bool is_level = false;

  [[nodiscard]] const ImageView::Level& first_level() const { return view.levels.front(); }
  [[nodiscard]] u64 slices() const { return u64{first_level().size[2]} * view.layers; }
};

struct Textures {
  explicit Textures(sim::AddressSpace& memory) : views(memory) {}

  struct Object {
    ResourceDescription resource{};
    std::optional<TextureDescription> texture;  // else it is a surface
  };

  Handles<CudaArray> arrays{"array", Status::invalid_handle};
  std::map<Handle, Object> objects;
  sim::Views views;
};

}  // namespace lanewise::cudart
