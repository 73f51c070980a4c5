#include "cuda/frontend/arguments.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/text.hpp"

namespace lanewise::cuda {
namespace {

using AddressOf = std::function<u64(const Pointer&)>;

struct Packed {
  Bytes bytes;
  std::size_t alignment = 1;
};

Packed pack(const Argument& argument, const AddressOf& address_of) {
  if (const auto* aggregate = std::get_if<Aggregate>(&argument.value)) {
    Packed whole;
    for (const Argument& member : aggregate->members) {
      const Packed part = pack(member, address_of);
      whole.bytes.resize(round_up(whole.bytes.size(), part.alignment));
      whole.bytes.insert(whole.bytes.end(), part.bytes.begin(), part.bytes.end());
      whole.alignment = std::max(whole.alignment, part.alignment);
    }
    whole.bytes.resize(round_up(whole.bytes.size(), whole.alignment));
    return whole;
  }
  const auto* pointer = std::get_if<Pointer>(&argument.value);
  if (pointer != nullptr && pointer->boxes)
    return {Bytes(TensorBoxes::kMapBytes)};  // Only a driver can fill it in.
  const Element scalar = pointer != nullptr ? Element{ElementType::of<u64>(), address_of(*pointer)}
                                            : std::get<Element>(argument.value);
  const auto bytes = std::as_bytes(std::span(&scalar.bits, 1)).first(scalar.type.size);
  return {{bytes.begin(), bytes.end()}, scalar.type.size};
}

bool is_of_kind(const Argument& argument, Parameter::Kind kind) {
  using enum Parameter::Kind;
  if (kind == unknown) return true;
  if (const auto* scalar = std::get_if<Element>(&argument.value)) {
    return scalar->type.is_float() ? kind == floating
                                   : kind == integer || kind == pointer_or_integer;
  }
  const auto* address = std::get_if<Pointer>(&argument.value);
  return address != nullptr && (kind == pointer || kind == pointer_or_integer ||
                                (kind == integer && address->by_address));
}

std::string describe(const Argument& argument) {
  if (const auto* scalar = std::get_if<Element>(&argument.value)) return scalar->type.name();
  const auto* pointer = std::get_if<Pointer>(&argument.value);
  if (pointer == nullptr) return "a struct";
  return pointer->buffer.empty() ? "null" : "the buffer " + pointer->buffer;
}

}  // namespace

std::vector<Bytes> pack_arguments(const Launch& launch, const KernelSignature& kernel,
                                  const AddressOf& address_of) {
  if (kernel.parameters.size() != launch.args.size()) {
    throw InputError("kernel {} takes {} and is given {}", kernel.signature,
                     plural(kernel.parameters.size(), "argument"), launch.args.size());
  }
  std::vector<Bytes> packed;
  for (std::size_t i = 0; i < launch.args.size(); ++i) {
    const Argument& argument = launch.args[i];
    const Parameter& parameter = kernel.parameters[i];
    Bytes& bytes = packed.emplace_back(pack(argument, address_of).bytes);
    if (std::holds_alternative<Aggregate>(argument.value) && parameter.alignment > 0) {
      bytes.resize(round_up(bytes.size(), parameter.alignment));  // The struct may have alignas.
    }
    if (bytes.size() == parameter.size && is_of_kind(argument, parameter.kind)) continue;
    throw InputError("argument {} of kernel {} is {} ({}) and is given {} ({})", i + 1, kernel.name,
                     parameter.type, plural(parameter.size, "byte"), describe(argument),
                     plural(bytes.size(), "byte"));
  }
  return packed;
}

std::vector<ConstantCopy> constant_copies(const Launch& launch,
                                          std::span<const ConstantVariable> variables,
                                          std::span<const Buffer> buffers) {
  std::vector<ConstantCopy> copies;
  for (const auto& [name, source] : launch.constant_memory) {
    auto variable = std::ranges::find(variables, name, &ConstantVariable::name);
    if (variable == variables.end())
      variable = std::ranges::find(variables, name, &ConstantVariable::symbol);
    if (variable == variables.end()) {
      std::vector<std::string> known;
      std::ranges::transform(variables, std::back_inserter(known), &ConstantVariable::name);
      throw InputError("{} has no __constant__ variable '{}'{}; it has {}", launch.code.source.name,
                       name, suggestion(name, known), known.empty() ? "none" : join(known));
    }
    const std::size_t buffer = index_of(buffers, source);
    if (buffers[buffer].bytes() > variable->size) {
      throw InputError("__constant__ {} of {} has {} and is given the buffer {} ({})", name,
                       launch.code.source.name, plural(variable->size, "byte"), source,
                       plural(buffers[buffer].bytes(), "byte"));
    }
    copies.push_back({variable->symbol, buffer});
  }
  return copies;
}

}  // namespace lanewise::cuda
