#pragma once

// A plan's images as a kernel takes them: as texture and surface objects.

#include <functional>

#include "common/data/filtering.hpp"
#include "common/plan/plan.hpp"
#include "cuda/frontend/ptx.hpp"

namespace lanewise::cuda {

// Finds which parameters the kernel uses as objects, and whether it needs a cooperative launch.
void find_needs(KernelSignature& kernel, std::string_view ptx);

using MakeObject = std::function<u64(const Buffer& image, ObjectKind kind)>;

// The launch with a handle in place of each image, unless the kernel takes a plain pointer to it.
// Throws Unsupported for an image that CUDA has no object for.
Launch with_objects(Launch launch, const KernelSignature& kernel, std::span<const Buffer> buffers,
                    const MakeObject& make);

ImageView view_of(const ImageShape& shape);
// Its coordinates count texels, unless the address mode needs them normalised.
SamplerState sampler_of(const ImageShape& shape);

}  // namespace lanewise::cuda
