// Arrays, and texture and surface objects.

#include <bit>

#include "runtime/cuda/calls.hpp"
#include "runtime/cuda/card.hpp"

namespace lanewise::cudart {
namespace {

using Numbers = TexelFormat::Numbers;

enum ArrayFlags : u32 { kLayered = 1, kSurfaceLoadStore = 2, kCubemap = 4, kTextureGather = 8 };

u64 card_limit(int attribute) { return static_cast<u64>(card_attribute(attribute).value()); }

// cudaChannelFormatKind has three kinds whose sizes are given, and then those that are normalised.
const TexelFormat& format_of(const ChannelFormat& channels) {
  enum : u32 {
    kSigned,
    kUnsigned,
    kFloat,
    kNone,
    kFirstUnorm = 5,
    kFirstSnorm = 11,
    kLastSnorm = 16
  };
  if (channels.kind > kLastSnorm || channels.kind == kNone + 1)
    throw Unsupported("compressed, packed and planar formats of CUDA arrays are not simulated");
  const auto count = static_cast<u32>(std::ranges::count(channels.bits, channels.bits[0]));
  const bool is_regular =
      count != 3 && std::all_of(channels.bits.begin() + count, channels.bits.end(),
                                [](u32 bits) { return bits == 0; });
  const Numbers numbers = channels.kind >= kFirstSnorm   ? Numbers::snorm
                          : channels.kind >= kFirstUnorm ? Numbers::unorm
                          : channels.kind == kFloat      ? Numbers::sfloat
                          : channels.kind == kSigned     ? Numbers::sint
                                                         : Numbers::uint;
  const TexelFormat* format = TexelFormat::plain(numbers, count, channels.bits[0]);
  require(is_regular && channels.kind != kNone && format != nullptr, Status::invalid_channels);
  return *format;
}

// The largest width, height and depth, by the numbers of their attributes.
void require_extent(const Extent& extent, u32 dimensions, bool is_layered) {
  constexpr std::array<std::array<int, 3>, 5> kLimits{
      {{21, 21, 21}, {22, 23, 23}, {24, 25, 26}, {42, 42, 43}, {27, 28, 29}}};
  const auto& [width, height, depth] = kLimits.at(dimensions - 1 + (is_layered ? 3 : 0));
  require(extent.width > 0 && extent.width <= card_limit(width) &&
          extent.height <= card_limit(height) && extent.depth <= card_limit(depth));
}

CudaArray make_array(Device& device, const ChannelFormat& channels, Extent extent, u32 flags,
                     u32 levels) {
  if ((flags & ~(kLayered | kSurfaceLoadStore | kTextureGather)) != 0)
    throw Unsupported("{} are not simulated",
                      (flags & kCubemap) != 0 ? "cube maps" : "sparse and deferred arrays");
  const TexelFormat& format = format_of(channels);
  const bool is_layered = (flags & kLayered) != 0;
  require(is_layered ? extent.depth > 0 : extent.height > 0 || extent.depth == 0);
  const u32 dimensions = extent.height == 0 ? 1 : extent.depth == 0 || is_layered ? 2 : 3;
  require_extent(extent, dimensions, is_layered);
  const auto length = [](u64 given) { return static_cast<u32>(std::max<u64>(given, 1)); };
  const std::array size{length(extent.width), length(extent.height),
                        length(is_layered ? 1 : extent.depth)};
  CudaArray array{
      .channels = channels,
      .extent = extent,
      .flags = flags,
      .view = ImageView::dense(format, dimensions, size, is_layered ? length(extent.depth) : 0,
                               std::clamp<u32>(levels, 1, std::bit_width(std::ranges::max(size))))};
  device.streams.require_no_capture();
  array.address = device.allocations.allocate(MemoryKind::device, array.view.bytes());
  return array;
}

void allocate_array_3d(Device& device, Handle* array, const ChannelFormat* channels, Extent extent,
                       u32 flags) {
  require(array != nullptr);
  *array = device.textures.arrays.add(make_array(device, at(channels), extent, flags, 1));
}

void allocate_array(Device& device, Handle* array, const ChannelFormat* channels, u64 width,
                    u64 height, u32 flags) {
  allocate_array_3d(device, array, channels, {width, height, 0}, flags);
}

void allocate_levels(Device& device, Handle* handle, const ChannelFormat* channels, Extent extent,
                     u32 levels, u32 flags) {
  require(handle != nullptr);
  CudaArray whole = make_array(device, at(channels), extent, flags, levels);
  for (const ImageView::Level& level : whole.view.levels) {
    CudaArray part = whole;
    part.is_level = true;
    part.levels.clear();
    part.address += level.offset;
    part.view.levels = {{0, level.size, level.row_pitch}};
    part.extent = {level.size[0], whole.view.dimensions > 1 ? level.size[1] : 0,
                   whole.view.dimensions > 2 ? level.size[2] : extent.depth};
    whole.levels.push_back(device.textures.arrays.add(std::move(part)));
  }
  *handle = device.textures.arrays.add(std::move(whole));
}

void get_level(Device& device, Handle* array, Handle whole, u32 level) {
  const std::vector<Handle>& levels = device.textures.arrays[whole].levels;
  require(level < levels.size());
  at(array) = levels[level];
}

void free_array(Device& device, Handle handle) {
  if (handle == 0) return;
  const CudaArray array = device.textures.arrays[handle];
  if (array.is_level) throw Refused(Status::invalid_value, "it is one level of a mipmapped array");
  device.streams.require_no_capture();
  for (const Handle level : array.levels) device.textures.arrays.remove(level);
  device.textures.arrays.remove(handle);
  device.synchronize();
  device.allocations.free(array.address);
}

void get_array_info(Device& device, ChannelFormat* channels, Extent* extent, u32* flags,
                    Handle handle) {
  const CudaArray& array = device.textures.arrays[handle];
  if (channels != nullptr) *channels = array.channels;
  if (extent != nullptr) *extent = array.extent;
  if (flags != nullptr) *flags = array.flags;
}

void get_channels(Device& device, ChannelFormat* channels, Handle array) {
  at(channels) = device.textures.arrays[array].channels;
}

void get_linear_limit(Device& /*device*/, u64* texels) { at(texels) = card_limit(69); }

std::pair<Address, ImageView> texels_of(Device& device, const ResourceDescription& resource) {
  using enum ResourceDescription::Type;
  require(resource.type <= pitched);
  if (resource.type <= mipmapped) {
    const CudaArray& whole = device.textures.arrays[resource.memory];
    return {whole.address, whole.view};
  }
  const TexelFormat& format = format_of(resource.channels);
  const auto [width, height, pitch] = resource.sizes;
  require(resource.memory != 0 && resource.memory % card_limit(14) == 0);
  if (resource.type == linear) {
    require(width >= format.bytes && width / format.bytes <= card_limit(69));
    return {resource.memory, ImageView::of_buffer(format, width / format.bytes)};
  }
  require(width > 0 && width <= card_limit(70) && height > 0 && height <= card_limit(71) &&
          pitch <= card_limit(72) && pitch % card_limit(51) == 0 && width * format.bytes <= pitch);
  ImageView view =
      ImageView::dense(format, 2, {static_cast<u32>(width), static_cast<u32>(height), 1});
  view.levels[0].row_pitch = pitch;
  return {resource.memory, view};
}

const TexelFormat& format_as_read(const TexelFormat& stored, const TextureDescription& how,
                                  Filter filter) {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): formats lie in a static table.
  if (how.reads_floats == 0 || !stored.is_integer()) return stored;
  const auto as = [&](Numbers numbers) {
    return TexelFormat::plain(numbers, stored.channel_count(), stored.channels[0].bits);
  };
  const TexelFormat* format = as(stored.numbers == Numbers::sint ? Numbers::snorm : Numbers::unorm);
  require(format != nullptr,
          filter == Filter::nearest ? Status::invalid_norm : Status::invalid_filter);
  if (how.is_srgb == 0 || stored.numbers == Numbers::sint || stored.channels[0].bits != 8)
    return *format;
  if (as(Numbers::srgb) == nullptr)
    throw Unsupported("an sRGB texture of two channels is not simulated");
  return *as(Numbers::srgb);
}

// Coordinates that count texels cannot wrap or mirror, and are then clamped.
SamplerState sampler_for(const TextureDescription& how) {
  constexpr std::array kModes{AddressMode::wrap, AddressMode::clamp, AddressMode::mirror,
                              AddressMode::border};
  require(how.filter <= 1 && how.level_filter <= 1);
  SamplerState sampler{.magnify = static_cast<Filter>(how.filter),
                       .minify = static_cast<Filter>(how.filter),
                       .between_levels = static_cast<Filter>(how.level_filter),
                       .is_normalized = how.is_normalized != 0,
                       .border = how.border,
                       .lod_bias = how.lod_bias,
                       .least_lod = how.least_lod,
                       .most_lod = how.most_lod};
  for (std::size_t axis = 0; axis < how.address.size(); ++axis) {
    require(how.address.at(axis) < kModes.size());
    const AddressMode mode = kModes.at(how.address.at(axis));
    sampler.address.at(axis) =
        sampler.is_normalized || mode == AddressMode::border ? mode : AddressMode::clamp;
  }
  return sampler;
}

Handle add_object(Device& device, const Textures::Object& object, Address address,
                  sim::Resource resource) {
  const sim::Range range{address, resource.image->bytes()};
  device.allocations.require_held(range, "its memory");
  const Handle handle =
      device.textures.views.add(device.memory().near(address)->name, range, std::move(resource));
  device.textures.objects[handle] = object;
  return handle;
}

void create_texture(Device& device, Handle* handle, const ResourceDescription* resource,
                    const TextureDescription* how, const void* other_view) {
  require(handle != nullptr);
  if (other_view != nullptr) throw Unsupported("a texture with a resource view is not simulated");
  auto [address, view] = texels_of(device, at(resource));
  SamplerState sampler = sampler_for(at(how));
  view.format = &format_as_read(*view.format, *how, sampler.magnify);
  if (view.is_buffer) sampler = SamplerState::of(Filter::nearest, AddressMode::border, false);
  require(!view.format->is_integer() || sampler.magnify == Filter::nearest, Status::invalid_filter);
  if (how->most_anisotropy > 1 && view.levels.size() > 1)
    throw Unsupported("anisotropic filtering is not simulated");
  *handle = add_object(device, {*resource, *how}, address, {view, sampler});
}

void create_surface(Device& device, Handle* handle, const ResourceDescription* resource) {
  require(handle != nullptr && at(resource).type == ResourceDescription::Type::array);
  const auto [address, view] = texels_of(device, *resource);
  *handle = add_object(device, {*resource}, address, {view});
}

const Textures::Object& object_at(Device& device, Handle handle) {
  const auto found = device.textures.objects.find(handle);
  if (found == device.textures.objects.end())
    throw Refused(Status::invalid_value, "the object was destroyed, or never created");
  return found->second;
}

// Work that waits behind a callback may still use it.
void destroy_object(Device& device, Handle handle) {
  if (handle == 0) return;
  object_at(device, handle);
  device.textures.objects.erase(handle);
  if (device.queue.has_run(device.queue.everything())) device.textures.views.remove(handle);
}

void get_resource(Device& device, ResourceDescription* resource, Handle handle) {
  at(resource) = object_at(device, handle).resource;
}

void get_texture(Device& device, TextureDescription* how, Handle handle) {
  const std::optional<TextureDescription>& texture = object_at(device, handle).texture;
  if (!texture) throw Refused(Status::invalid_value);
  at(how) = *texture;
}

}  // namespace

Entries texture_calls() {
  using enum Role;
  return {
      entry<allocate_array>("cudaMallocArray"),
      entry<allocate_array_3d>("cudaMalloc3DArray"),
      entry<allocate_levels>("cudaMallocMipmappedArray"),
      entry<get_level>("cudaGetMipmappedArrayLevel"),
      entry<free_array, work>("cudaFreeArray"),
      entry<free_array, work>("cudaFreeMipmappedArray"),
      entry<get_array_info>("cudaArrayGetInfo"),
      entry<get_channels>("cudaGetChannelDesc"),
      entry<get_linear_limit>("cudaDeviceGetTexture1DLinearMaxWidth"),
      entry<create_texture, work>("cudaCreateTextureObject"),
      entry<create_surface, work>("cudaCreateSurfaceObject"),
      entry<destroy_object>("cudaDestroyTextureObject"),
      entry<destroy_object>("cudaDestroySurfaceObject"),
      entry<get_resource>("cudaGetTextureObjectResourceDesc"),
      entry<get_resource>("cudaGetSurfaceObjectResourceDesc"),
      entry<get_texture>("cudaGetTextureObjectTextureDesc"),
  };
}

}  // namespace lanewise::cudart
