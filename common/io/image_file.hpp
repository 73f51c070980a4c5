#pragma once

// Images in and out: .npy holds texels as they are, and PNG is converted.

#include <filesystem>

#include "common/data/image.hpp"

namespace lanewise {

// Its shape is that of ImageShape::shape, unless a .npy has another. Throws InputError.
Array load_image(const std::filesystem::path& path, const TexelFormat& format);

// The width, and so on, that an array of that format's elements has. Empty if its shape cannot say.
std::vector<u32> size_of_image(const Array& array, const TexelFormat& format);

// With 8 bits a channel, and with slices or layers one under another. Floats are clamped to [0, 1]
// and integers to [0, 255].
Array picture_of(const ImageShape& shape, std::span<const std::byte> texels);

// Red where `wrong` says that any element of a texel is, over the image in dark grey.
Array picture_of_differences(const ImageShape& shape, std::span<const std::byte> texels,
                             const std::vector<bool>& wrong);

}  // namespace lanewise
