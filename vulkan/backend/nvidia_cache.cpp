#include "vulkan/backend/nvidia_cache.hpp"

#include "common/data/element.hpp"
#include "common/error.hpp"
#include "common/io/shared_library.hpp"

// As driver 580 writes it:
//
//   cache    Vulkan's header of 32 bytes; the number of entries; the entry's key and size
//   entry    at 56: "CPKV"; at 88, the size of what follows 96; there, the size unpacked; zstd
//   unpacked 8 bytes, and then an object
//   object   "NVuc"; at 8, the number of sections; from 32, each one's kind, size and offset in 32
//            bytes. Kind 1 is the code.

namespace lanewise::vulkan {
namespace {

void expect(bool holds, std::string_view what) {
  if (holds) return;
  throw Unsupported(
      "the shader's code cannot be read: this driver's pipeline cache, whose format is not "
      "documented, lacks {}",
      what);
}

std::string_view part(std::string_view bytes, std::size_t offset, std::size_t size) {
  expect(offset <= bytes.size() && size <= bytes.size() - offset, "the length that it states");
  return bytes.substr(offset, size);
}

template <class T>
T number_at(std::string_view bytes, std::size_t offset) {
  T number{};
  part(bytes, offset, sizeof number).copy(reinterpret_cast<char*>(&number), sizeof number);
  return number;
}

std::string unpack_entry(std::string_view cache) {
  constexpr std::size_t kLargest = std::size_t{256} << 20;
  expect(number_at<u32>(cache, 32) == 1 && part(cache, 56, 4) == "CPKV", "a single entry");
  const std::string_view packed = part(cache, 96, number_at<u32>(cache, 88));
  const auto size = number_at<u32>(packed, 0);
  expect(size <= kLargest, "a believable size");
  std::string unpacked(size, '\0');
  const auto decompress =
      SharedLibrary("libzstd.so.1")
          .function<std::size_t(void*, std::size_t, const void*, std::size_t)>("ZSTD_decompress");
  expect(decompress(unpacked.data(), size, packed.data() + 4, packed.size() - 4) == size,
         "data that zstd can unpack");
  return unpacked;
}

}  // namespace

std::string code_in_nvidia_cache(std::string_view cache, std::size_t reported_bytes) {
  const std::string unpacked = unpack_entry(cache);
  expect(part(unpacked, 8, 4) == "NVuc", "an object of code");
  const std::string_view object = std::string_view(unpacked).substr(8);
  std::string_view code;
  for (std::size_t section = 0; section < number_at<std::uint16_t>(object, 8); ++section) {
    const std::string_view header = part(object, 32 + 32 * section, 32);
    if (number_at<u32>(header, 0) == 1)
      code = part(object, number_at<u32>(header, 8), number_at<u32>(header, 4));
  }
  expect(!code.empty() && code.size() == reported_bytes, "code of the size that it reports");
  return std::string(code);
}

}  // namespace lanewise::vulkan
