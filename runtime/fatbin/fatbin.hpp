#pragma once

// The container in which nvcc embeds device code. Each function throws InputError for damage.

#include <map>
#include <string>
#include <vector>

#include "common/data/element.hpp"

namespace lanewise::runtime {

struct DeviceImage {
  enum class Kind { ptx, cubin, other };
  enum class Packing { plain, lz4, zstd };

  Kind kind = Kind::other;
  u32 architecture = 0;  // 90 for sm_90
  Packing packing = Packing::plain;
  std::string_view stored;  // within the fatbin
  u64 unpacked_bytes = 0;
};

// The whole of one that is in memory, by what its header says.
std::string_view fatbin_at(const char* start);

std::vector<DeviceImage> images_in(std::string_view fatbin);
std::string unpack(const DeviceImage& image);

// The newest that a card of `architecture` could use, or else the oldest; null if there is none.
const DeviceImage* best_image(const std::vector<DeviceImage>& images, DeviceImage::Kind kind,
                              u32 architecture);

struct Assembled {
  u32 registers = 0;
  u32 stack_bytes = 0;
};

// By symbol.
std::map<std::string, Assembled> functions_in(std::string_view cubin);

}  // namespace lanewise::runtime
