#include "runtime/report/captured_arguments.hpp"

#include <cstring>

#include "cuda/frontend/ptx.hpp"
#include "simulator/memory/views.hpp"

namespace lanewise::runtime {
namespace {

constexpr auto kCapturedWord = ElementType::of<u32>();
constexpr auto kCapturedAddress = ElementType::of<u64>();

Element element_in(const Bytes& bytes, u64 offset, ElementType type) {
  Element element{type};
  std::memcpy(&element.bits, bytes.data() + offset, type.size);
  return element;
}

// A pair has one filter and one address mode for an image, and its coordinates follow from those.
void take_sampler(ImageShape& shape, const SamplerState& sampler, bool is_of_kernel) {
  const auto modes = std::span(sampler.address).first(std::min<std::size_t>(shape.size.size(), 2));
  shape.filter = sampler.magnify;
  shape.address = modes[0];
  const bool is_normalized = !is_of_kernel || shape.address >= AddressMode::wrap;
  if (sampler.minify != sampler.magnify || modes.back() != modes[0] ||
      modes[0] == AddressMode::mirror_once || sampler.is_normalized != is_normalized ||
      (modes[0] == AddressMode::border && sampler.border != Texel{}))
    throw Unsupported("a manifest cannot describe one of its samplers");
}

CapturedPointer image_in(const sim::Allocation& view, const sim::AddressSpace& memory,
                         std::string name, bool is_of_kernel) {
  const ImageView& image = view.resource->image.value();
  const ImageView::Level& level = image.levels.front();
  if (image.levels.size() > 1 || level.row_pitch != u64{level.size[0]} * image.format->bytes ||
      image.swizzle != ImageView().swizzle || view.window.storage == nullptr)
    throw Unsupported("a manifest has no image with levels, a pitch or a swizzle, as {} has",
                      view.name);
  ImageShape shape{image.format, {level.size.begin(), level.size.begin() + image.dimensions}};
  if (image.is_layered) shape.size.push_back(image.layers);
  if (is_of_kernel && image.is_layered) shape.cuda_memory = ImageShape::CudaMemory::layered;
  if (is_of_kernel && image.is_buffer) shape.cuda_memory = ImageShape::CudaMemory::linear;
  if (view.resource->sampler && !image.is_buffer)
    take_sampler(shape, *view.resource->sampler, is_of_kernel);
  const sim::Address first = sim::range_under(memory, view).address + level.offset;
  return {first,           {first, shape.texels() * image.format->bytes},
          std::move(name), image.format->element(),
          false,           shape};
}

// If the eight bytes at `offset` point into an allocation, all of which it may then reach.
std::optional<CapturedPointer> pointer_in(const Bytes& bytes, u64 offset,
                                          const sim::AddressSpace& memory, std::string name) {
  if (offset % kCapturedAddress.size != 0 || offset + kCapturedAddress.size > bytes.size())
    return {};
  const sim::Address address = element_in(bytes, offset, kCapturedAddress).bits;
  const sim::Allocation* const object = address >> 32 == static_cast<u32>(address)
                                            ? sim::view_at(memory, static_cast<u32>(address))
                                            : nullptr;
  if (object != nullptr && object->resource->image)
    return image_in(*object, memory, std::move(name), true);
  const sim::Allocation* allocation = memory.holding({address, 0});
  if (allocation == nullptr) return {};
  return CapturedPointer{address, {allocation->address, allocation->size}, std::move(name)};
}

// The numbers in "float4 const*" are f32.
std::optional<ElementType> numbers_in(const std::string& type) {
  static const std::map<std::string, std::string> kNames{
      {"float", "f32"},        {"double", "f64"},         {"__half", "f16"},
      {"__nv_bfloat", "bf16"}, {"__nv_bfloat16", "bf16"}, {"int", "i32"},
      {"unsigned int", "u32"}, {"uint", "u32"},           {"long", "i64"},
      {"long long", "i64"},    {"unsigned long", "u64"},  {"unsigned long long", "u64"},
      {"short", "i16"},        {"unsigned short", "u16"}, {"char", "i8"},
      {"signed char", "i8"},   {"unsigned char", "u8"},   {"uchar", "u8"},
      {"bool", "u8"}};
  std::string plain =
      type.substr(0, std::min({type.find(" const"), type.find(" volatile"), type.find('*')}));
  plain.erase(plain.find_last_not_of("0123456789") + 1);
  const auto name = kNames.find(plain);
  return name == kNames.end() ? std::nullopt : ElementType::named(name->second);
}

// Its members are not known, so it is words and pointers.
CapturedArgument struct_in(const Bytes& bytes, const sim::AddressSpace& memory,
                           const std::string& name) {
  CapturedArgument argument{.is_struct = true};
  const ElementType unit =
      bytes.size() % kCapturedWord.size == 0 ? kCapturedWord : ElementType::of<u8>();
  for (u64 offset = 0; offset < bytes.size();) {
    auto pointer = bytes.size() % kCapturedAddress.size == 0
                       ? pointer_in(bytes, offset, memory, fmt::format("{}_{}", name, offset))
                       : std::nullopt;
    argument.values.push_back(pointer ? CapturedValue(*pointer) : element_in(bytes, offset, unit));
    offset += pointer ? kCapturedAddress.size : unit.size;
  }
  return argument;
}

CapturedArgument parameter_in(const Bytes& bytes, const cuda::Parameter& parameter,
                              const sim::AddressSpace& memory, const std::string& name) {
  using enum cuda::Parameter::Kind;
  if (parameter.kind == unknown) return struct_in(bytes, memory, name);
  const std::optional<ElementType> numbers = numbers_in(parameter.type);
  auto found = parameter.kind == floating ? std::nullopt : pointer_in(bytes, 0, memory, name);
  if (found && !found->image) found->type = numbers.value_or(kCapturedWord);
  if (found || parameter.kind == pointer) return {{found.value_or(CapturedPointer())}};

  ElementType type{
      parameter.kind == floating ? ElementType::Kind::floating : ElementType::Kind::signed_integer,
      bytes.size()};
  const bool fits_expression =
      type.size < sizeof(u64) || static_cast<i64>(element_in(bytes, 0, type).bits) >= 0;
  if (numbers && numbers->size == type.size && fits_expression) type = *numbers;
  return {{element_in(bytes, 0, type)}};
}

CapturedArguments arguments_of_kernel(const KernelOrigin& origin, const sim::LaunchRequest& request,
                                      const sim::AddressSpace& memory) {
  const std::vector<cuda::KernelSignature> entries = cuda::ptx_entries(origin.ptx);
  const cuda::KernelSignature kernel = cuda::find_entry(entries, origin.symbol, "the program");
  const bool is_overloaded =
      std::ranges::count(entries, kernel.name, &cuda::KernelSignature::name) > 1;
  const bool has_braces =
      kernel.name.find('{') != std::string::npos;  // which a manifest would expand
  CapturedArguments captured{.kernel = is_overloaded || has_braces ? kernel.symbol : kernel.name};
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    captured.arguments.push_back(parameter_in(std::get<Bytes>(request.arguments.at(i)),
                                              kernel.parameters[i], memory,
                                              fmt::format("arg{}", i)));
  }
  for (const cuda::ConstantVariable& constant : cuda::ptx_constants(origin.ptx)) {
    if (const auto range = origin.module->variable(constant.symbol))
      captured.constant_memory[constant.name] = {range->address, *range, constant.name};
  }
  return captured;
}

std::vector<CapturedValue> members_in(const Bytes& bytes, const vulkan::Block& block,
                                      const sim::AddressSpace& memory) {
  std::vector<CapturedValue> values;
  u64 next = 0;
  for (const vulkan::Member& member : block.members) {
    if (member.offset + member.type.size == next) continue;  // the upper half of an address
    const bool may_point = member.type == kCapturedAddress ||
                           (member.type == kCapturedWord && member.name.ends_with(".x"));
    auto pointer = may_point ? pointer_in(bytes, member.offset, memory, member.name) : std::nullopt;
    if (pointer) pointer->is_address = true;
    if (pointer) next = member.offset + kCapturedAddress.size;
    values.push_back(pointer ? CapturedValue(*pointer)
                             : element_in(bytes, member.offset, member.type));
  }
  return values;
}

Bytes contents_of(const sim::LaunchArgument& argument, u64 size, sim::AddressSpace& memory) {
  const auto* range = std::get_if<sim::Range>(&argument);
  Bytes bytes = range == nullptr ? std::get<Bytes>(argument) : Bytes(std::min(range->size, size));
  if (range != nullptr) memory.read(range->address, bytes);
  bytes.resize(size);
  return bytes;
}

// One argument for each descriptor. A sampler is given as an image that is filtered so.
void add_descriptors(const vulkan::Binding& binding, const Bytes& table,
                     const sim::AddressSpace& memory, std::vector<CapturedArgument>& arguments) {
  const auto add = [&](CapturedPointer pointer) { arguments.push_back({{std::move(pointer)}}); };
  for (u32 i = 0; table.empty() && i < binding.descriptors(); ++i) add({});
  if (binding.kind == vulkan::Binding::Kind::buffer) {
    for (const sim::BufferHandle& handle : view_as<sim::BufferHandle>(table)) {
      const sim::Allocation& view = *memory.near(handle.address);
      const sim::Range range = sim::range_under(memory, view);
      add({range.address, range, view.name, binding.element});
    }
    return;
  }
  for (const sim::ResourceHandle handle : view_as<sim::ResourceHandle>(table)) {
    const sim::Allocation& view = *sim::view_at(memory, static_cast<u32>(handle));
    if (!view.resource->lack.empty()) throw Unsupported("{} has no descriptor", view.name);
    if (view.resource->image) {
      add(image_in(view, memory, view.name, false));
      continue;
    }
    CapturedPointer sampler{.name = view.name,
                            .image = ImageShape{TexelFormat::named("r8"), {1, 1}}};
    take_sampler(*sampler.image, view.resource->sampler.value(), false);
    add(std::move(sampler));
  }
}

// A uniform block becomes a struct, so that its numbers can be read and changed in the manifest.
CapturedArguments arguments_of_shader(const vulkan::Interface& interface,
                                      const sim::LaunchRequest& request,
                                      sim::AddressSpace& memory) {
  constexpr std::size_t kMostSpeltOut = 64;
  CapturedArguments captured;
  const auto members_of = [&](const sim::LaunchArgument& given, const vulkan::Block& block) {
    return members_in(contents_of(given, block.bytes, memory), block, memory);
  };
  const bool spells_out = std::ranges::all_of(interface.bindings, [](const vulkan::Binding& each) {
    return !each.uniform || each.uniform->members.size() <= kMostSpeltOut;
  });
  for (std::size_t i = 0; i < interface.bindings.size(); ++i) {
    const vulkan::Binding& binding = interface.bindings[i];
    const auto* range = std::get_if<sim::Range>(&request.arguments[i]);
    if (binding.has_handles()) {
      add_descriptors(binding, std::get<Bytes>(request.arguments[i]), memory, captured.arguments);
    } else if (binding.uniform && spells_out) {
      captured.arguments.push_back({members_of(request.arguments[i], *binding.uniform), true});
    } else if (range == nullptr || range->size == 0) {
      captured.arguments.push_back({{CapturedPointer()}});
    } else {
      captured.arguments.push_back(
          {{CapturedPointer{range->address, *range, binding.name, binding.element}}});
    }
  }
  for (const CapturedValue& value : members_of(request.arguments.back(), interface.push_constants))
    captured.arguments.push_back({{value}});
  return captured;
}

}  // namespace

CapturedArguments arguments_of(const ProgramLaunch& launch, sim::AddressSpace& memory) {
  if (const auto* kernel = std::get_if<KernelOrigin>(&launch.origin))
    return arguments_of_kernel(*kernel, launch.request, memory);
  return arguments_of_shader(*std::get<ShaderOrigin>(launch.origin).interface, launch.request,
                             memory);
}

}  // namespace lanewise::runtime
