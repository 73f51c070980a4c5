#include "cuda/backend/images.hpp"

#include "common/error.hpp"

namespace lanewise::cuda {
namespace {

using Numbers = TexelFormat::Numbers;

cudaChannelFormatDesc channels_of(const TexelFormat& format) {
  const bool has_sign = format.numbers == Numbers::snorm || format.numbers == Numbers::sint;
  return {format.channels[0].bits, format.channels[1].bits, format.channels[2].bits,
          format.channels[3].bits,
          format.numbers == Numbers::sfloat ? cudaChannelFormatKindFloat
          : has_sign                        ? cudaChannelFormatKindSigned
                                            : cudaChannelFormatKindUnsigned};
}

cudaTextureDesc texture_of(const ImageShape& shape) {
  constexpr std::array kModes{cudaAddressModeClamp, cudaAddressModeBorder, cudaAddressModeWrap,
                              cudaAddressModeMirror};
  const Numbers numbers = shape.format->numbers;
  cudaTextureDesc how{};
  std::ranges::fill(how.addressMode, kModes.at(static_cast<std::size_t>(shape.address)));
  how.filterMode = shape.filter == Filter::linear ? cudaFilterModeLinear : cudaFilterModePoint;
  how.readMode = numbers <= Numbers::srgb ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
  how.sRGB = numbers == Numbers::srgb ? 1 : 0;
  how.normalizedCoords = sampler_of(shape).is_normalized ? 1 : 0;
  return how;
}

}  // namespace

Images::~Images() {
  for (const auto& [key, handle] : objects_)
    key.second == ObjectKind::texture ? cudaDestroyTextureObject(handle)
                                      : cudaDestroySurfaceObject(handle);
}

void Images::require_one_home(const Buffer& buffer) const {
  if (buffer.role == Role::input || !arrays_.contains(&buffer) ||
      !used_as_buffers_.contains(&buffer))
    return;
  throw Unsupported(
      "'{}' is written, so the kernels must all take it as an object, or all by pointer",
      buffer.name);
}

void Images::note_use_as_buffer(const Buffer& buffer) {
  used_as_buffers_.insert(&buffer);
  require_one_home(buffer);
}

cudaArray_t Images::array_of(const Buffer& buffer) {
  if (arrays_.contains(&buffer)) return arrays_[&buffer].get();
  const ImageView view = view_of(buffer.image.value());
  const auto [width, height, depth] = view.levels[0].size;
  const cudaChannelFormatDesc channels = channels_of(*view.format);
  const cudaExtent extent{width, view.dimensions > 1 ? height : 0,
                          view.is_layered       ? view.layers
                          : view.dimensions > 2 ? depth
                                                : 0};
  cudaArray_t array = nullptr;
  const cudaError_t status =
      cudaMalloc3DArray(&array, &channels, extent,
                        cudaArraySurfaceLoadStore | (view.is_layered ? cudaArrayLayered : 0));
  if (status == cudaErrorInvalidValue) {
    cudaGetLastError();
    throw Unsupported("image '{}' of {} is over the limit of a CUDA array; use a smaller size",
                      buffer.name, view.extent_at(0));
  }
  check(status, "cudaMalloc3DArray", __FILE__, __LINE__);
  arrays_[&buffer].reset(array);
  require_one_home(buffer);
  return array;
}

u64 Images::object(const Buffer& buffer, ObjectKind kind) {
  const ImageShape& shape = buffer.image.value();
  cudaResourceDesc resource{};
  const void* key = nullptr;
  if (shape.cuda_memory == ImageShape::CudaMemory::linear) {
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {address_of_(buffer.name), channels_of(*shape.format), buffer.bytes()};
    key = resource.res.linear.devPtr;
  } else {
    resource.resType = cudaResourceTypeArray;
    key = resource.res.array.array = array_of(buffer);
  }
  // Another buffer may come to lie at an address, so an object over one is never shared.
  const auto known = objects_.find({key, kind});
  if (known != objects_.end() && resource.resType == cudaResourceTypeArray) return known->second;
  cudaTextureObject_t handle = 0;
  if (kind == ObjectKind::texture) {
    const cudaTextureDesc how = texture_of(shape);
    LANEWISE_CUDA(cudaCreateTextureObject(&handle, &resource, &how, nullptr));
  } else {
    LANEWISE_CUDA(cudaCreateSurfaceObject(&handle, &resource));
  }
  objects_.emplace(std::pair(key, kind), handle);
  return handle;
}

void Images::queue(Copy copy) const {
  for (const auto& [buffer, array] : arrays_) {
    if (copy == Copy::restore && !buffer->changed_in_place()) continue;
    const ImageView view = view_of(buffer->image.value());
    const ImageView::Level& level = view.levels[0];
    const cudaPitchedPtr rows{address_of_(buffer->name), level.row_pitch, level.size[0],
                              level.size[1]};
    cudaMemcpy3DParms box{};
    // GCC 12 miscompiles an assignment of a call's result to a conditional expression.
    if (copy == Copy::download) {
      box.srcArray = array.get();
      box.dstPtr = rows;
    } else {
      box.srcPtr = rows;
      box.dstArray = array.get();
    }
    box.extent = {level.size[0], level.size[1], std::size_t{level.size[2]} * view.layers};
    box.kind = cudaMemcpyDeviceToDevice;
    LANEWISE_CUDA(cudaMemcpy3DAsync(&box, context_.stream()));
  }
}

}  // namespace lanewise::cuda
