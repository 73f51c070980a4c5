// A buffer's `image` key.

#include <fmt/format.h>

#include "common/text.hpp"
#include "verify/pair/reading.hpp"

namespace lanewise {
namespace {

// Its place among `names`, or 0 if the table lacks the key.
std::size_t read_choice(const Node& table, std::string_view key,
                        std::span<const std::string_view> names) {
  const Node* node = table.find(key);
  if (node == nullptr) return 0;
  const std::vector<std::string> known(names.begin(), names.end());
  const auto found = std::ranges::find(known, node->text());
  if (found == known.end()) {
    node->fail(fmt::format("it cannot be '{}'{}; it takes {}", node->text(),
                           suggestion(node->text(), known), join(known)));
  }
  return found - known.begin();
}

const TexelFormat& read_format(const Node& table) {
  std::vector<std::string_view> names;
  std::ranges::transform(TexelFormat::all(), std::back_inserter(names), &TexelFormat::name);
  (void)table.at("format");
  return TexelFormat::all()[read_choice(table, "format", names)];
}

}  // namespace

void read_image(const Node& table, const NumberReader& numbers, BufferSpec& buffer) {
  for (const char* key : {"type", "count", "valid"}) {
    if (table.find(key) != nullptr) table.at(key).fail("an image cannot have it; leave it out");
  }
  const Node& node = table.at("image");
  node.allow_keys({"format", "size", "filter", "address", "memory"});
  ImageSpec& image = buffer.image.emplace();
  ImageShape& shape = image.shape;
  shape = {.format = &read_format(node),
           .filter = static_cast<Filter>(read_choice(node, "filter", kFilterNames)),
           .address = static_cast<AddressMode>(read_choice(node, "address", kAddressModeNames)),
           .cuda_memory =
               static_cast<ImageShape::CudaMemory>(read_choice(node, "memory", kImageMemoryNames))};
  if (shape.filter == Filter::linear && shape.format->is_integer())
    node.at("filter").fail("integers cannot be filtered; use a unorm or a float format");
  buffer.type = shape.format->element();

  const Node& size = node.at("size");
  image.size = numbers.read_each(size);
  if (image.size.empty() || image.size.size() > 3)
    size.fail("it takes [width], [width, height] or [width, height, depth]");
  if (shape.cuda_memory == ImageShape::CudaMemory::layered && image.size.size() == 1)
    size.fail("the last of a layered image's sizes counts its layers, so it needs two or three");
  std::string count = std::to_string(shape.format->elements());
  for (const Expression& length : image.size) count += fmt::format(" * ({})", length.text());
  buffer.count = numbers.parse(count, size);
}

}  // namespace lanewise
