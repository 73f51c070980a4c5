#include <numeric>

#include "common/error.hpp"
#include "course/exercises/catalog.hpp"

namespace lanewise::exercises::invert {
namespace {

constexpr u32 kTile = 16;
constexpr i64 kMaxSide = 1 << 19;

void build(PlanBuilder& plan, const std::string& kernel) {
  const std::size_t width = plan.number("width");
  const std::size_t height = plan.number("height");
  const std::size_t channels = plan.number("channels");
  const std::size_t colours = channels < 3 ? 1 : 3;
  const Dim3 grid{blocks_for(width, kTile), blocks_for(height, kTile)};

  const auto before = plan.input<u8>("image", width * height * channels,
                                     [](Draw draw) { return draw.index % 256; });
  const auto after = plan.overwritten<u8>("image");
  expect_grid(plan, grid);
  const auto bright = plan.output<u32>("bright", kernel == "counting" ? grid.volume() : 0);
  std::ranges::copy(before, after.begin());
  for (std::size_t pixel = 0; pixel < width * height; ++pixel) {
    u32 sum = 0;
    for (u8& value : after.subspan(pixel * channels, colours)) {
      value = static_cast<u8>(255 - value);
      sum += value;
    }
    if (!bright.empty() && sum >= 128 * colours)
      ++bright[pixel / width / kTile * grid.x + pixel % width / kTile];
  }

  Buffer& image = plan.buffer("image");
  image.is_picture = true;
  if (image.shape.empty())
    image.shape = channels == 1 ? Shape{height, width} : Shape{height, width, channels};
  plan.launch({"invert", kernel, {{"CHANNELS", std::to_string(channels)}}}, grid, {kTile, kTile},
              {"image", "grid", "bright", static_cast<u32>(width), static_cast<u32>(height)});
  plan.moves_bytes(2 * after.size());
}

Facts facts(const Observation& seen) {
  const auto buffers = seen.sides.front().buffers;
  const auto expected = view_as<u8>(*buffers[index_of(buffers, "image")].expected);
  const auto actual = seen.output<u8>("image");
  const u64 errors = std::transform_reduce(actual.begin(), actual.end(), expected.begin(), u64{0},
                                           std::plus{}, std::not_equal_to{});
  Facts found{list_fact("grid", seen.output<u32>("grid")), fact("errors", errors)};
  if (const auto bright = seen.output<u32>("bright"); !bright.empty()) {
    found.push_back(fact("bright_pixels", std::accumulate(bright.begin(), bright.end(), u64{0})));
  }
  return found;
}

Settings image_params(const Shape& shape) {
  if (shape.size() != 2 && shape.size() != 3) {
    throw InputError(
        "an image is rows x columns, or rows x columns x channels, and this is {}-dimensional",
        shape.size());
  }
  return {{"width", static_cast<i64>(shape[1])},
          {"height", static_cast<i64>(shape[0])},
          {"channels", static_cast<i64>(shape.size() == 3 ? shape[2] : 1)}};
}

Variant variant(std::string name, std::string summary, const std::string& kernel) {
  std::vector<Settings> edges = edge_shapes("width", "height", kTile);
  std::ranges::move(crossed({{{"width", 37}, {"height", 19}}}, "channels", {2, 3, 4}),
                    std::back_inserter(edges));
  return {.name = std::move(name),
          .summary = std::move(summary),
          .params = {size_param("width", {.gpu = 1920, .cpu = 1920}, kMaxSide),
                     size_param("height", {.gpu = 1080, .cpu = 1080}, kMaxSide),
                     integer_param("channels", {1}, 1, 4)},
          .plan = [=](PlanBuilder& plan) { build(plan, kernel); },
          .facts = facts,
          .edges = edges,
          .inputs = {{"image", ElementType::of<u8>(), image_params}}};
}

}  // namespace

Exercise exercise() {
  return {"invert",
          "255 - p on an image, in blocks of 16x16",
          {variant("plain", "A thread for each pixel", "plain"),
           variant("ballot", "Also counts the bright pixels by ballot", "counting")}};
}

}  // namespace lanewise::exercises::invert
