#include "runtime/fatbin/fatbin.hpp"

#include <lz4.h>
#include <zstd.h>

#include "runtime/fatbin/reading.hpp"

namespace lanewise::runtime {
namespace {

constexpr u32 kFatbinMagic = 0xBA55ED50;
constexpr u64 kLargestImage = u64{1} << 30;
constexpr u64 kBestPacking = 4096;  // Device code packs to a tenth or so.

struct FatbinHeader {
  u32 magic;
  std::uint16_t version;
  std::uint16_t header_bytes;
  u64 body_bytes;
};

struct ImageHeader {
  std::uint16_t kind;
  std::uint16_t version;
  u32 header_bytes;
  u64 padded_bytes;
  u32 packed_bytes;
  u32 options;
  u32 code_version;
  u32 architecture;
  u32 name;
  u32 name_bytes;
  u64 flags;
  u64 unused;
  u64 unpacked_bytes;
};
constexpr u64 kLz4Flag = 0x2000;
constexpr u64 kZstdFlag = 0x8000;

FatbinHeader header_of(std::string_view fatbin) {
  const auto header = read_at<FatbinHeader>(fatbin, 0);
  if (header.magic != kFatbinMagic || header.header_bytes < sizeof header)
    throw InputError("its device code is not a fatbin");
  return header;
}

}  // namespace

std::string_view fatbin_at(const char* start) {
  const FatbinHeader header = header_of({start, sizeof(FatbinHeader)});
  return {start, header.header_bytes + header.body_bytes};
}

std::vector<DeviceImage> images_in(std::string_view fatbin) {
  using enum DeviceImage::Kind;
  using enum DeviceImage::Packing;
  const FatbinHeader whole = header_of(fatbin);
  std::string_view rest = part_of(fatbin, whole.header_bytes, whole.body_bytes);
  std::vector<DeviceImage> images;
  while (!rest.empty()) {
    const auto header = read_at<ImageHeader>(rest, 0);
    if (header.header_bytes < sizeof header) throw InputError("its device code is damaged");
    DeviceImage image{.architecture = header.architecture,
                      .stored = part_of(rest, header.header_bytes, header.padded_bytes),
                      .unpacked_bytes = header.unpacked_bytes};
    rest.remove_prefix(header.header_bytes + header.padded_bytes);
    if (header.kind == 1) image.kind = ptx;
    if (header.kind == 2) image.kind = cubin;
    if ((header.flags & kLz4Flag) != 0) image.packing = lz4;
    if ((header.flags & kZstdFlag) != 0) image.packing = zstd;
    if (image.packing != plain) image.stored = part_of(image.stored, 0, header.packed_bytes);
    images.push_back(image);
  }
  return images;
}

std::string unpack(const DeviceImage& image) {
  const std::string_view stored = image.stored;
  std::string code(stored);
  if (image.packing != DeviceImage::Packing::plain) {
    if (std::max(image.unpacked_bytes, u64{stored.size()}) > kLargestImage ||
        image.unpacked_bytes > stored.size() * kBestPacking)
      throw InputError("its device code claims to be {} bytes long", image.unpacked_bytes);
    code.assign(image.unpacked_bytes, '\0');
    // Each gives an error as a number that no size can be.
    const u64 made = image.packing == DeviceImage::Packing::zstd
                         ? ZSTD_decompress(code.data(), code.size(), stored.data(), stored.size())
                         : static_cast<u64>(LZ4_decompress_safe(stored.data(), code.data(),
                                                                static_cast<int>(stored.size()),
                                                                static_cast<int>(code.size())));
    if (made > code.size()) throw InputError("its device code cannot be decompressed");
    code.resize(made);
  }
  if (image.kind == DeviceImage::Kind::ptx) code.resize(text_at(code, 0).size());
  return code;
}

const DeviceImage* best_image(const std::vector<DeviceImage>& images, DeviceImage::Kind kind,
                              u32 architecture) {
  const auto distance = [&](const DeviceImage& image) {
    return image.architecture <= architecture ? architecture - image.architecture
                                              : image.architecture;
  };
  const DeviceImage* best = nullptr;
  for (const DeviceImage& image : images)
    if (image.kind == kind && (best == nullptr || distance(image) < distance(*best))) best = &image;
  return best;
}

}  // namespace lanewise::runtime
