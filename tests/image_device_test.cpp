// Each format's conversion, and filtering at seeded coordinates: a real device against the
// simulator.

#include <fmt/ranges.h>

#include <bit>
#include <cmath>

#include "common/data/random.hpp"
#include "common/data/texel.hpp"
#include "tests/one_launch.hpp"

namespace lanewise::test {
namespace {

using Numbers = TexelFormat::Numbers;

constexpr u32 kSamples = 256;

std::string prefix_of(const TexelFormat& format) {
  return format.numbers == Numbers::uint ? "u" : format.numbers == Numbers::sint ? "i" : "";
}

Launch image_shader(const std::string& declarations, const std::string& body) {
  return {{.source = {"image.comp",
                      fmt::format("#version 450\nlayout(local_size_x = {}) in;\n{}\n"
                                  "void main() {{ int i = int(gl_LocalInvocationIndex); {} }}\n",
                                  kSamples, declarations, body)}},
          {},
          {kSamples}};
}

Code image_kernels(const std::string& entry) {
  return {.source = {"image.cu", R"(
    template <class T> __global__ void fetch(cudaTextureObject_t image, T* out) {
      out[threadIdx.x] = tex2D<T>(image, threadIdx.x % 16 + 0.5f, threadIdx.x / 16 + 0.5f);
    }
    template __global__ void fetch(cudaTextureObject_t, float4*);
    template __global__ void fetch(cudaTextureObject_t, uint4*);
    template __global__ void fetch(cudaTextureObject_t, int4*);
    #define SAMPLER(name, call) \
      __global__ void name(cudaTextureObject_t image, const float4* places, float4* out) { \
        const float4 at = places[threadIdx.x]; out[threadIdx.x] = call; }
    SAMPLER(sample_1D, tex1D<float4>(image, at.x))
    SAMPLER(sample_2D, tex2D<float4>(image, at.x, at.y))
    SAMPLER(sample_3D, tex3D<float4>(image, at.x, at.y, at.z))
    SAMPLER(sample_2DArray, tex2DLayered<float4>(image, at.x, at.y, int(at.z)))
  )"},
          .entry = entry};
}

Buffer image_buffer(const ImageShape& shape, Role role, Data contents = {}) {
  Buffer buffer{"image", shape.format->element(), shape.texels() * shape.format->elements(), role,
                std::move(contents)};
  buffer.image = shape;
  return buffer;
}

Buffer word_buffer(std::string name, Role role, Data contents = {}) {
  return {std::move(name), ElementType::of<u32>(), 4 * std::size_t{kSamples}, role,
          std::move(contents)};
}

// What the last buffer holds afterwards. Null, if that side has no such image.
Data last_buffer(OpenDevice& device, Api api, std::vector<Buffer> buffers, Launch launch) {
  Plan plan{.buffers = std::move(buffers)};
  for (const Buffer& buffer : plan.buffers) launch.args.emplace_back(buffer.name);
  plan.passes.emplace_back()[api] = std::move(launch);
  try {
    const PlanRun run(device, plan);
    EXPECT_FALSE(run.has_findings(api)) << explain(run.result());
    return run.side(api) == nullptr ? nullptr : run.side(api)->runs().at(0).back();
  } catch (const Unsupported&) {
    return nullptr;
  }
}

// How many words are the simulator's, bit for bit, is printed and never judged.
class DeviceImages : public testing::Test {
 protected:
  // `room(i, simulated)` is how far channel i may lie from the simulator's. Returns whether both
  // ran.
  bool expect_near(const std::string& what, const std::vector<Buffer>& buffers,
                   const Launch& launch, const std::function<double(std::size_t, float)>& room,
                   const std::function<std::string(std::size_t)>& input) {
    const Data real = last_buffer(opened(), api_, buffers, launch);
    if (!real) return false;
    const Data simulated = last_buffer(simulator_, api_, buffers, launch);
    if (!simulated) ADD_FAILURE() << what << " was not simulated";
    if (!simulated) return false;
    const auto texels = [&](const Data& data) {
      if (!buffers.back().image) return values_of<u32>(data);
      const TexelFormat& format = *buffers.back().image->format;
      std::vector<u32> words;
      for (u32 i = 0; i < kSamples; ++i)
        std::ranges::copy(decode_texel(format, &data->at(std::size_t{i} * format.bytes)),
                          std::back_inserter(words));
      return words;
    };
    const std::vector<u32> ours = texels(simulated);
    const std::vector<u32> theirs = texels(real);
    std::vector<std::string> unlike;
    bool is_within = true;
    for (std::size_t i = 0; i < ours.size(); ++i) {
      const auto a = std::bit_cast<float>(ours[i]);
      const auto b = std::bit_cast<float>(theirs[i]);
      if (ours[i] == theirs[i] || (room(i, 1) > 0 && (a == b || (std::isnan(a) && std::isnan(b)))))
        continue;
      const bool is_near = room(i, 1) > 0 && std::fabs(double{a} - b) <= room(i, a);
      is_within = is_within && is_near;
      const std::string text = fmt::format("{}.{}: {} ({:#x}), simulated {} ({:#x})", input(i / 4),
                                           "rgba"[i % 4], b, theirs[i], a, ours[i]);
      unlike.insert(is_near ? unlike.end() : unlike.begin(), text);
    }
    const std::size_t count = unlike.size();
    unlike.resize(std::min<std::size_t>(count, is_within ? 2 : 8));
    const std::string text = fmt::format("{} {}: {} of {} differ: {}", key(api_), what, count,
                                         ours.size(), fmt::join(unlike, "; "));
    EXPECT_TRUE(is_within) << text;
    if (count > 0 && is_within && !opened().device().is_cpu()) fmt::print("{}\n", text);
    return true;
  }

  void expect_filtered(const ImageShape& shape, const std::string& kind);
  void expect_reads(Api api);
  void expect_samples(Api api);

  Api api_ = Api::vulkan;

 private:
  OpenDevice simulator_ = simulator();
};

// Every value of 8 bits comes in each channel.
Data seeded_texels(const TexelFormat& format, u64 count) {
  const RandomStream random(1, format.name);
  Bytes bytes(count * format.bytes);
  for (std::size_t i = 0; i < bytes.size(); ++i)
    bytes[i] = static_cast<std::byte>(
        format.channels[0].bits == 8 ? i / format.bytes + 67 * (i % format.bytes) : random[i].bits);
  return std::make_shared<Bytes>(std::move(bytes));
}

// The step between two of a channel's values, near `value`.
double step_of(const TexelFormat& format, std::size_t channel, float value) {
  const int bits = format.channels.at(channel % 4).bits;
  if (format.is_integer() || bits == 0) return 0;
  if (format.numbers == Numbers::srgb) return 2.3 / 255;
  if (format.numbers <= Numbers::snorm)
    return 1 / (std::exp2(bits - (format.numbers == Numbers::snorm ? 1 : 0)) - 1);
  const int fraction_bits = bits == 32 ? 23 : bits == 16 ? 10 : bits - 5;
  return std::ldexp(std::max<double>(std::fabs(value), bits == 32 ? 0x1p-103 : 0x1p-14),
                    -fraction_bits);
}

void DeviceImages::expect_reads(Api api) {
  LANEWISE_REQUIRE_SIDE(api);
  api_ = api;
  u32 formats = 0;
  for (const TexelFormat& format : TexelFormat::all()) {
    if (format.is_wide) continue;
    const std::string prefix = prefix_of(format);
    const Data texels = seeded_texels(format, kSamples);
    Launch launch = image_shader(fmt::format("layout(binding = 0) uniform {0}sampler2D image;\n"
                                             "layout(binding = 1) buffer Out {{ {0}vec4 y[]; }};",
                                             prefix),
                                 "y[i] = texelFetch(image, ivec2(i % 16, i / 16), 0);");
    if (api_ == Api::cuda)
      launch.code = image_kernels(fmt::format("fetch<{}4>", prefix == "u"   ? "uint"
                                                            : prefix == "i" ? "int"
                                                                            : "float"));
    // A quotient may be a float's last bit off, sRGB comes from a table, and 5 or 6 bits may be
    // widened to 8.
    const auto room = [&](std::size_t i, float value) {
      const u32 bits = format.channels.at(i % 4).bits;
      if (bits == 5 || bits == 6) return 1.0 / 255;
      return format.is_integer()               ? 0
             : format.numbers == Numbers::srgb ? step_of(format, i, value) / 2
                                               : std::fabs(value) * 0x1p-22 + 0x1p-126;
    };
    formats +=
        expect_near(fmt::format("reading {}", format.name),
                    {image_buffer({&format, {16, 16}}, Role::input, texels),
                     word_buffer("out", Role::output)},
                    launch, room,
                    [&](std::size_t i) {
                      return fmt::format("{:02x}", fmt::join(view_as<u8>(std::span(*texels).subspan(
                                                                 i * format.bytes, format.bytes)),
                                                             ""));
                    })
            ? 1
            : 0;
  }
  EXPECT_GE(formats, 38U);
}

// A surface takes plain bytes, so a kernel converts nothing.
TEST_F(DeviceImages, AShaderWritesEachFormatAsOnTheSimulator) {
  LANEWISE_REQUIRE_SIDE(Api::vulkan);
  u32 formats = 0;
  for (const TexelFormat& format : TexelFormat::all()) {
    if (format.is_wide) continue;
    const RandomStream random(2, format.name);
    std::vector<u32> values(4 * std::size_t{kSamples});
    for (std::size_t i = 0; i < values.size(); ++i) {
      // Vulkan leaves an integer that does not fit undefined.
      const u32 spare = 32 - std::max<u32>(format.channels.at(i % 4).bits, 1);
      const auto word = static_cast<u32>(random[i].bits);
      const float real = static_cast<float>(word >> 8) * 0x1p-24F * 2.5F - 1.25F;
      values[i] = format.numbers == Numbers::uint ? word >> spare
                  : format.numbers == Numbers::sint
                      ? static_cast<u32>(static_cast<i32>(word) >> spare)
                      : std::bit_cast<u32>(i < 64 ? static_cast<float>(i) / 32 - 1 : real);
    }
    const Launch launch =
        image_shader(fmt::format("layout(binding = 0) buffer In {{ {0}vec4 x[]; }};\n"
                                 "layout(binding = 1) writeonly uniform {0}image2D image;",
                                 prefix_of(format)),
                     "imageStore(image, ivec2(i % 16, i / 16), x[i]);");
    formats += expect_near(
                   fmt::format("writing {}", format.name),
                   {word_buffer("in", Role::input, data_of(values)),
                    image_buffer({&format, {16, 16}}, Role::output)},
                   launch,
                   [&](std::size_t i, float value) {
                     return format.channels[0].bits == 32 ? 0 : 1.01 * step_of(format, i, value);
                   },
                   [&](std::size_t i) {
                     return fmt::format("({})", fmt::join(view_as<float>(std::as_bytes(
                                                              std::span(values).subspan(4 * i, 4))),
                                                          " "));
                   })
                   ? 1
                   : 0;
  }
  EXPECT_GE(formats, 36U);
}

// The samples reach an image's width past each edge. None lies near the edge between two texels.
void DeviceImages::expect_filtered(const ImageShape& shape, const std::string& kind) {
  const TexelFormat& format = *shape.format;
  const std::string what = fmt::format("sampling {} {}", kind, shape.spelling());
  const RandomStream random(3, what);
  const auto fraction = [&](u64 i) { return static_cast<float>(random[i].bits >> 40) * 0x1p-24F; };
  Bytes texels(shape.texels() * format.bytes);
  for (u64 i = 0; i < shape.texels(); ++i) {
    Texel texel{};
    for (u64 c = 0; c < texel.size(); ++c)
      texel.at(c) = std::bit_cast<u32>(fraction(9000 + 4 * i + c));
    encode_texel(format, texel, &texels[i * format.bytes]);
  }
  std::vector<float> places(4 * std::size_t{kSamples});
  for (std::size_t i = 0; i < places.size(); ++i) {
    const auto size = static_cast<float>(shape.extent(i % 4));
    const float place =
        std::floor((3 * fraction(2 * i) - 1) * size) + 0.02F + 0.96F * fraction(2 * i + 1);
    const bool counts_texels = api_ == Api::cuda && shape.address < AddressMode::wrap;
    places[i] = kind == "2DArray" && i % 4 == 2 ? std::floor(fraction(i) * size)
                : counts_texels                 ? place
                                                : place / size;
  }
  Launch launch = image_shader(fmt::format("layout(binding = 0) uniform sampler{} image; "
                                           "layout(binding = 1) buffer In {{ vec4 x[]; }};\n"
                                           "layout(binding = 2) buffer Out {{ vec4 y[]; }};",
                                           kind),
                               fmt::format("y[i] = textureLod(image, x[i].{}, 0);",
                                           std::string("xyz").substr(0, shape.size.size())));
  if (api_ == Api::cuda) launch.code = image_kernels("sample_" + kind);
  const auto room = [&](std::size_t i, float value) {
    const double rounding = shape.filter == Filter::linear || format.numbers == Numbers::srgb
                                ? step_of(format, i, value)
                                : 0;
    return 0x1p-22 + rounding +
           (shape.filter == Filter::linear ? static_cast<double>(shape.size.size() + 1) / 256 : 0);
  };
  EXPECT_TRUE(expect_near(
      what,
      {image_buffer(shape, Role::input, std::make_shared<Bytes>(std::move(texels))),
       word_buffer("in", Role::input, data_of(places)), word_buffer("out", Role::output)},
      launch, room,
      [&](std::size_t i) {
        return fmt::format("({})",
                           fmt::join(std::span(places).subspan(4 * i, shape.size.size()), " "));
      }))
      << what;
}

void DeviceImages::expect_samples(Api api) {
  LANEWISE_REQUIRE_SIDE(api);
  api_ = api;
  using enum AddressMode;
  const TexelFormat* const floats = TexelFormat::named("rgba32f");
  for (const AddressMode mode : {clamp, border, wrap, mirror}) {
    for (const Filter filter : {Filter::nearest, Filter::linear})
      expect_filtered({floats, {7, 5}, filter, mode}, "2D");
  }
  expect_filtered({floats, {11}, Filter::linear, mirror}, "1D");
  expect_filtered({floats, {5, 4, 3}, Filter::linear, wrap}, "3D");
  expect_filtered({floats, {5, 4, 3}, Filter::linear, clamp, ImageShape::CudaMemory::layered},
                  "2DArray");
  for (const char* name : {"rgba8", "rgba8_snorm", "rgba8_srgb", "rgba16", "rgba16f"})
    expect_filtered({TexelFormat::named(name), {7, 5}, Filter::linear, clamp}, "2D");
}

TEST_F(DeviceImages, AShaderReadsEachFormatAsOnTheSimulator) { expect_reads(Api::vulkan); }
TEST_F(DeviceImages, AKernelReadsEachFormatAsOnTheSimulator) { expect_reads(Api::cuda); }
TEST_F(DeviceImages, AShaderFiltersAsOnTheSimulator) { expect_samples(Api::vulkan); }
TEST_F(DeviceImages, AKernelFiltersAsOnTheSimulator) { expect_samples(Api::cuda); }

}  // namespace
}  // namespace lanewise::test
