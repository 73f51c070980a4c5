#pragma once

// The formats of texels, in one table for both APIs, and the images that a plan can have.

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/data/array.hpp"

namespace lanewise {

struct TexelFormat {
  enum class Numbers : u8 { unorm, snorm, srgb, uint, sint, sfloat, ufloat, shared_exponent };
  struct Channel {
    u8 shift = 0;  // from the texel's lowest bit
    u8 bits = 0;   // 0 if the format lacks it
  };

  std::string_view name;  // GLSL's, where it has one
  Numbers numbers = Numbers::unorm;
  u32 bytes = 0;
  std::array<Channel, 4> channels;  // red, green, blue and alpha
  u32 vulkan = 0;                   // its VkFormat
  u32 spirv = 0;                    // its Image Format, or 0 if a shader cannot name it
  bool is_wide = false;             // Its two channels are the halves of a 64-bit integer.

  static std::span<const TexelFormat> all();
  // Each gives null if there is none.
  static const TexelFormat* named(std::string_view name);
  static const TexelFormat* of_vulkan(u32 format);
  static const TexelFormat* of_spirv(u32 format);
  // The one whose channels are alike and in order, as all of CUDA's are.
  static const TexelFormat* plain(Numbers numbers, u32 channels, u32 bits);

  [[nodiscard]] bool is_integer() const {
    return numbers == Numbers::uint || numbers == Numbers::sint;
  }
  [[nodiscard]] u32 channel_count() const;
  [[nodiscard]] bool is_packed() const;  // Its channels are not whole bytes.
  // What a buffer counts it in: a channel, or the whole of a packed texel.
  [[nodiscard]] ElementType element() const;
  [[nodiscard]] u32 elements() const { return bytes / static_cast<u32>(element().size); }
};

enum class Filter : u8 { nearest, linear };
// What lies outside an image.
enum class AddressMode : u8 { clamp, border, wrap, mirror, mirror_once };

inline constexpr std::array<std::string_view, 2> kFilterNames{"nearest", "linear"};
inline constexpr std::array<std::string_view, 4> kAddressModeNames{"clamp", "border", "wrap",
                                                                   "mirror"};
inline constexpr std::array<std::string_view, 3> kImageMemoryNames{"array", "layered", "linear"};

// A buffer that holds texels, row after row.
struct ImageShape {
  enum class CudaMemory : u8 { array, layered, linear };

  const TexelFormat* format = nullptr;
  std::vector<u32> size;  // its width, and then perhaps its height and its depth or layers
  Filter filter = Filter::nearest;
  AddressMode address = AddressMode::clamp;
  CudaMemory cuda_memory = CudaMemory::array;

  [[nodiscard]] u32 extent(std::size_t axis) const { return axis < size.size() ? size[axis] : 1; }
  [[nodiscard]] u64 texels() const { return u64{extent(0)} * extent(1) * extent(2); }
  [[nodiscard]] Shape shape() const;  // as an array: [depth x] [rows x] columns [x channels]
  // "(3, 1).g", for one of the buffer's elements.
  [[nodiscard]] std::string place_of(u64 element) const;
  // As a manifest's `image` key has it.
  [[nodiscard]] std::string spelling() const;
};

}  // namespace lanewise
