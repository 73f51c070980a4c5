#include "common/io/png.hpp"

#include <stb_image.h>
#include <stb_image_write.h>

#include <array>
#include <cstring>
#include <limits>
#include <memory>

#include "common/error.hpp"
#include "common/io/files.hpp"
#include "common/io/host_memory.hpp"

namespace lanewise {
namespace {

constexpr std::string_view kSignature = "\x89PNG\r\n\x1a\n";

// stb counts bytes in an int, and its buffers double as they grow.
constexpr std::size_t kMaxBytes = std::numeric_limits<int>::max() / 2;

[[noreturn]] void fail_as_damaged_png(std::string_view cause) {
  throw InputError("it is a damaged PNG file: {}; export the image again", cause);
}

u32 crc32(std::span<const std::byte> bytes) {
  static constexpr auto kTable = [] {
    std::array<u32, 256> table{};
    for (u32 byte = 0; byte < table.size(); ++byte) {
      u32 crc = byte;
      for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) != 0 ? 0xedb88320 : 0);
      table.at(byte) = crc;
    }
    return table;
  }();
  u32 crc = ~0U;
  for (const std::byte byte : bytes)
    crc = kTable[(crc ^ std::to_integer<u32>(byte)) & 255] ^ (crc >> 8);
  return ~crc;
}

u32 big_endian_word(std::span<const std::byte> bytes) {
  return __builtin_bswap32(static_cast<u32>(Element::at(ElementType::of<u32>(), bytes, 0).bits));
}

// stb ignores checksums, and would turn a damaged file into wrong pixels.
void verify_chunks(std::span<const std::byte> rest) {
  constexpr std::size_t kFraming = 12;  // length, type and checksum
  for (bool ended = false; !ended;) {
    if (rest.size() < kFraming || big_endian_word(rest) > rest.size() - kFraming) {
      fail_as_damaged_png("it is cut short");
    }
    const auto chunk = rest.subspan(4, std::size_t{4} + big_endian_word(rest));
    rest = rest.subspan(4 + chunk.size());
    if (crc32(chunk) != big_endian_word(rest)) fail_as_damaged_png("a checksum is wrong");
    rest = rest.subspan(4);
    ended = text_of(chunk).starts_with("IEND");
  }
}

}  // namespace

bool is_png(std::span<const std::byte> file) { return text_of(file).starts_with(kSignature); }

Array decode_png(std::span<const std::byte> file) {
  if (!is_png(file)) fail_as_damaged_png("its signature is wrong");
  if (file.size() > kMaxBytes) throw InputError("it is a PNG file of over 1 GiB; use .npy");
  verify_chunks(file.subspan(kSignature.size()));

  const auto* encoded = view_as<stbi_uc>(file).data();
  const auto size = static_cast<int>(file.size());
  if (stbi_is_16_bit_from_memory(encoded, size) != 0) {
    throw InputError("it has 16 bits a channel, and half would be lost; export it with 8");
  }
  int columns = 0;
  int rows = 0;
  int channels = 0;
  const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> pixels(
      stbi_load_from_memory(encoded, size, &columns, &rows, &channels, 0), stbi_image_free);
  if (!pixels) {
    const char* const reason = stbi_failure_reason();
    fail_as_damaged_png(reason != nullptr ? reason : "it cannot be decoded");
  }

  Shape shape{static_cast<std::size_t>(rows), static_cast<std::size_t>(columns)};
  if (channels > 1) shape.push_back(static_cast<std::size_t>(channels));
  Bytes bytes = allocate_bytes(shape[0] * shape[1] * static_cast<std::size_t>(channels));
  std::memcpy(bytes.data(), pixels.get(), bytes.size());
  return {ElementType::of<u8>(), shape, std::make_shared<Bytes>(std::move(bytes))};
}

void write_png(const std::filesystem::path& path, const Array& image) {
  if (image.data->empty() || image.data->size() > kMaxBytes) {
    throw Unsupported("{} was not written: a PNG file holds from 1 pixel to 1 GiB", path.string());
  }
  const auto rows = static_cast<int>(image.shape.at(0));
  const auto columns = static_cast<int>(image.shape.at(1));
  const int channels = image.shape.size() > 2 ? static_cast<int>(image.shape[2]) : 1;
  std::string encoded;
  const auto append = [](void* text, void* bytes, int size) {
    static_cast<std::string*>(text)->append(static_cast<char*>(bytes),
                                            static_cast<std::size_t>(size));
  };
  if (stbi_write_png_to_func(append, &encoded, columns, rows, channels, image.data->data(), 0) ==
      0) {
    throw EnvironmentError("too little host memory to encode {}", path.string());
  }
  write_file(path, {bytes_of(encoded)});
}

}  // namespace lanewise
