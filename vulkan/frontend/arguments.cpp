#include "vulkan/frontend/arguments.hpp"

#include <algorithm>
#include <cstring>

#include "common/error.hpp"
#include "common/text.hpp"

namespace lanewise::vulkan {
namespace {

using AddressOf = std::function<u64(const Pointer&)>;

const Pointer* bound_pointer(const Argument& argument) {
  const auto* pointer = std::get_if<Pointer>(&argument.value);
  return pointer != nullptr && !pointer->by_address ? pointer : nullptr;
}

// " (a, b)", or nothing.
template <class Range>
std::string listed(const Range& items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const auto& item : items) names.push_back(item.name);
  return names.empty() ? "" : " (" + join(names) + ")";
}

// Fills a block's members, some by name and the others in order.
class Packer {
 public:
  Packer(const Block& block, std::string noun, const std::string& shader)
      : open_(block.members), noun_(std::move(noun)), shader_(shader), packed_(block.bytes) {}

  void set_named(const std::string& name, long double number) {
    const auto offset = parse_integer(name);  // for a shader whose names were stripped
    const auto member = offset ? std::ranges::find(open_, *offset, &Member::offset)
                               : std::ranges::find(open_, name, &Member::name);
    if (member == open_.end() && offset) {
      std::vector<std::string> offsets;
      offsets.reserve(open_.size());
      for (const Member& other : open_) offsets.push_back(std::to_string(other.offset));
      throw InputError("{} has no {} at byte {}; those left are at: {}", shader_, noun_, name,
                       join(offsets));
    }
    if (member == open_.end()) {
      throw InputError("{} has no {} '{}'; it also has{}", shader_, noun_, name,
                       open_.empty() ? " no other" : listed(open_));
    }
    convert(*member, number);
    open_.erase(member);
  }

  Bytes finish(const std::vector<Argument>& args, const AddressOf& address_of,
               std::optional<long double> for_the_rest = {}) && {
    const std::vector<Element> scalars = scalars_of(args, address_of);
    if (scalars.size() > open_.size() || (scalars.size() < open_.size() && !for_the_rest)) {
      throw InputError("{} has {}{} and is given {}", shader_, plural(open_.size(), noun_),
                       listed(open_), plural(scalars.size(), "scalar"));
    }
    for (std::size_t i = 0; i < open_.size(); ++i) {
      if (i >= scalars.size()) {
        convert(open_[i], *for_the_rest);
      } else if (scalars[i].type == open_[i].type) {
        store(open_[i], scalars[i]);
      } else {
        throw InputError("{} '{}' of {} is {} and is given {}", noun_, open_[i].name, shader_,
                         open_[i].type.name(), scalars[i].type.name());
      }
    }
    return std::move(packed_);
  }

 private:
  [[nodiscard]] std::vector<Element> scalars_of(const std::vector<Argument>& args,
                                                const AddressOf& address_of) const {
    constexpr auto kWord = ElementType::of<u32>();
    std::vector<Element> scalars;
    for (const Argument& argument : flattened(args)) {
      if (const auto* scalar = std::get_if<Element>(&argument.value)) {
        scalars.push_back(*scalar);
      } else if (bound_pointer(argument) == nullptr) {
        const u64 address = address_of(std::get<Pointer>(argument.value));
        const std::size_t next = scalars.size();
        if (next < open_.size() && open_[next].type == kWord && open_[next].name.ends_with(".x")) {
          scalars.push_back({kWord, static_cast<u32>(address)});  // It is taken as a uvec2.
          scalars.push_back({kWord, address >> 32});
        } else {
          scalars.push_back({ElementType::of<u64>(), address});
        }
      }
    }
    return scalars;
  }

  void convert(const Member& member, long double number) {
    const auto element = Element::nearest(member.type, number);
    if (!element) {
      throw InputError("{} '{}' of {} is {} and is given {}", noun_, member.name, shader_,
                       member.type.name(), static_cast<double>(number));
    }
    store(member, *element);
  }

  void store(const Member& member, Element element) {
    std::memcpy(&packed_[member.offset], &element.bits, member.type.size);
  }

  std::vector<Member> open_;
  std::string noun_;
  const std::string& shader_;
  Bytes packed_;
};

class Binder {
 public:
  Binder(const Launch& launch, const Interface& interface, const AddressOf& address_of)
      : launch_(launch),
        shader_(launch.code.source.name),
        bindings_(interface.bindings),
        push_(interface.push_constants),
        address_of_(address_of) {
    for (const Argument& argument : flattened(launch.args)) {
      if (const Pointer* pointer = bound_pointer(argument)) pointers_.push_back(*pointer);
    }
    list_descriptors(interface.uniform_count());
    // A shader may simply lack the binding for a pointer that its kernel is given as null.
    if (pointers_.size() > declared_.size()) {
      std::erase_if(pointers_, [](const Pointer& p) { return p.buffer.empty() && !p.slot; });
    }
  }

  BoundArguments bind() && {
    for (const Pointer& pointer : pointers_) {
      if (pointer.slot) take(place_of(*pointer.slot), pointer);
    }
    std::vector<Argument> pushed;
    for (const Argument& argument : launch_.args) {
      if (!fill_uniform_block(argument)) pushed.push_back(argument);
    }
    if (pointers_.size() + uniforms_filled_ != declared_.size()) {
      throw InputError("{} has {}{} and is given {}", shader_, plural(declared_.size(), "binding"),
                       listed(declared_), plural(pointers_.size() + uniforms_filled_, "buffer"));
    }
    for (const Pointer& pointer : pointers_) {
      if (!pointer.slot) take(std::ranges::find(taken_, false) - taken_.begin(), pointer);
    }

    give_samplers_their_images();
    Packer packer(push_, "push constant", shader_);
    for (const auto& [name, number] : launch_.shader.push) packer.set_named(name, number);
    bound_.push_constants =
        std::move(packer).finish(pushed, address_of_, launch_.shader.push_default);
    return std::move(bound_);
  }

 private:
  // One descriptor of a binding.
  struct Declared {
    std::string name;
    const Binding* binding = nullptr;
    std::size_t element = 0;
  };

  // The first array whose length is open takes the arguments that are left over. Samplers take
  // none, if there are just too few for that.
  void list_descriptors(std::size_t uniforms) {
    const auto is_struct = [](const Argument& each) {
      return std::holds_alternative<Aggregate>(each.value);
    };
    const std::size_t structs = std::ranges::count_if(launch_.args, is_struct);
    std::size_t all = 0;
    std::size_t samplers = 0;
    for (const Binding& binding : bindings_) {
      all += binding.descriptors();
      samplers += binding.kind == Binding::Kind::sampler ? binding.descriptors() : 0;
    }
    const std::size_t given = pointers_.size() + std::min(structs, uniforms);
    std::size_t surplus = given - std::min(given, all);
    for (const Binding& binding : bindings_) {
      const std::size_t count =
          binding.descriptors() + (binding.count == 0U ? std::exchange(surplus, 0) : 0);
      bound_.bindings.emplace_back(count);
      if (binding.kind == Binding::Kind::sampler && given + samplers == all) continue;
      for (std::size_t i = 0; i < count; ++i)
        declared_.push_back(
            {binding.count ? fmt::format("{}[{}]", binding.name, i) : binding.name, &binding, i});
    }
    taken_.resize(declared_.size());
  }

  // Such a sampler filters as the last sampled image before it is to be, or else as the first.
  void give_samplers_their_images() {
    const auto is_sampled = [](const Binding& each) {
      return each.image && !each.image->is_storage;
    };
    auto image = std::ranges::find_if(bindings_, is_sampled);
    for (auto binding = bindings_.begin(); image != bindings_.end() && binding != bindings_.end();
         ++binding) {
      if (is_sampled(*binding)) image = binding;
      if (std::ranges::count(declared_, &*binding, &Declared::binding) == 0)
        std::ranges::fill(bound_.bindings[binding - bindings_.begin()],
                          bound_.bindings[image - bindings_.begin()].front());
    }
  }

  [[nodiscard]] std::size_t place_of(Slot slot) const {
    for (std::size_t place = 0; place < declared_.size(); ++place) {
      if (declared_[place].binding->slot == slot && !taken_[place]) return place;
    }
    throw InputError("set {}, binding {} of {} is {}", slot.set, slot.binding, shader_,
                     std::ranges::count(bindings_, slot, &Binding::slot) == 0
                         ? "not declared"
                         : "given two buffers");
  }

  // A struct takes the next uniform block, as long as the buffers leave a binding over.
  bool fill_uniform_block(const Argument& argument) {
    const auto* aggregate = std::get_if<Aggregate>(&argument.value);
    if (aggregate == nullptr || pointers_.size() + uniforms_filled_ >= declared_.size())
      return false;
    for (std::size_t place = 0; place < declared_.size(); ++place) {
      if (taken_[place] || !declared_[place].binding->uniform) continue;
      take(place, Packer(*declared_[place].binding->uniform, "uniform", shader_)
                      .finish(aggregate->members, address_of_));
      ++uniforms_filled_;
      return true;
    }
    return false;
  }

  void take(std::size_t place, std::variant<Pointer, Bytes> contents) {
    taken_[place] = true;
    bound_.bindings[declared_[place].binding - bindings_.data()][declared_[place].element] =
        std::move(contents);
  }

  const Launch& launch_;
  const std::string& shader_;
  const std::vector<Binding>& bindings_;
  std::vector<Declared> declared_;
  const Block& push_;
  const AddressOf& address_of_;
  std::vector<Pointer> pointers_;
  std::vector<bool> taken_;
  std::size_t uniforms_filled_ = 0;
  BoundArguments bound_;
};

}  // namespace

BoundArguments bind_arguments(const Launch& launch, const Interface& interface,
                              const AddressOf& address_of) {
  if (interface.local_size != launch.block) {
    throw InputError("{} has a local size of {} and is given blocks of {}", launch.code.source.name,
                     to_string(interface.local_size), to_string(launch.block));
  }
  return Binder(launch, interface, address_of).bind();
}

const Buffer& image_argument(const Binding& binding, const Pointer& pointer,
                             std::span<const Buffer> buffers) {
  const std::string_view noun = binding.image ? "an image" : "a sampler";
  if (pointer.buffer.empty())
    throw InputError("the shader's '{}' is {}, and is given null", binding.name, noun);
  const Buffer& buffer = buffers[index_of(buffers, pointer.buffer)];
  if (!buffer.image) {
    throw InputError(
        "the shader's '{}' is {}; give '{}' the key `image` in place of `type` and `count`",
        binding.name, noun, buffer.name);
  }
  if (pointer.offset != 0)
    throw InputError("the image '{}' cannot be given with an offset", buffer.name);
  return buffer;
}

void require_room_for_block(const Binding& binding, const Pointer& pointer, u64 bytes) {
  if (!binding.uniform || bytes >= binding.uniform->bytes) return;
  throw InputError("uniform block {} has {} bytes and is given {} of '{}'", binding.name,
                   binding.uniform->bytes, bytes, pointer.buffer);
}

}  // namespace lanewise::vulkan
