#include "simulator/ptx/variables.hpp"

#include <cxxabi.h>

#include <bit>
#include <cstring>

#include "common/error.hpp"

namespace lanewise::sim {
namespace ptx {

bool is_device_variable(const cuda::ptx::Variable& variable) {
  return variable.space >= cuda::ptx::StateSpace::global && !variable.is_extern &&
         variable.scalar_size() != 0;
}

std::string plain_name(std::string_view symbol) {
  if (symbol.starts_with("__local_depot")) return "its local arrays";
  std::string whole(symbol);
  if (!symbol.starts_with("_Z")) return whole;
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(whole.c_str(), nullptr, nullptr, nullptr), std::free);
  if (text) whole = text.get();
  return whole.substr(whole.find_last_of(':') + 1);
}

u64 address_of_routine(const cuda::ptx::Module& module, const cuda::ptx::Routine& routine) {
  return 16 * (1 + &routine - module.routines().data());
}

}  // namespace ptx

std::vector<DeviceVariable> device_variables(const cuda::ptx::Module& module) {
  std::vector<DeviceVariable> found;
  for (const cuda::ptx::Variable& variable : module.variables()) {
    if (!ptx::is_device_variable(variable)) continue;
    found.push_back(
        {std::string(variable.name), ptx::plain_name(variable.name),
         variable.space == cuda::ptx::StateSpace::constant ? Space::constant : Space::buffer,
         variable.size(), variable.is_managed});
  }
  return found;
}

Bytes first_contents(const cuda::ptx::Module& module, std::string_view symbol,
                     const AddressOfVariable& address_of) {
  const auto address_named = [&](std::string_view name) -> u64 {
    if (const auto* routine = module.routine(name))
      return ptx::address_of_routine(module, *routine);
    const auto* other = module.variable(name);
    if (other != nullptr && ptx::is_device_variable(*other)) return address_of(name);
    // A table of virtual functions holds these, and a call of one is a fault.
    if (name == "__cxa_pure_virtual" || name == "__cxa_deleted_virtual") return 0;
    throw Unsupported("{} starts with the address of {}, which {} does not define",
                      ptx::plain_name(symbol), ptx::plain_name(name), module.file());
  };
  const cuda::ptx::Variable& variable = *module.variable(symbol);
  const std::size_t size = variable.scalar_size();
  Bytes bytes(variable.size());
  std::size_t at = 0;
  for (const cuda::ptx::Operand& item : module.initializer_of(variable)) {
    if (at == bytes.size())
      throw InputError("{} in {} has too many initial values", symbol, module.file());
    u64 bits = item.number + (item.name.empty() ? 0 : address_named(item.name));
    if (item.real_bits == 64 && size == 4)
      bits = from_double(Scalar::f32, to_double(Scalar::f64, bits));
    if (item.mask != 0) bits = (bits & item.mask) >> std::countr_zero(item.mask);
    std::memcpy(&bytes[at], &bits, std::min(size, sizeof bits));
    at += size;
  }
  return bytes;
}

}  // namespace lanewise::sim
