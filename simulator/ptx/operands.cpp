// Names, and what reading or writing them means.

#include <cxxabi.h>

#include <algorithm>
#include <cstring>

#include "common/text.hpp"
#include "simulator/ptx/lowering.hpp"

namespace lanewise::sim::ptx {
namespace {

constexpr u64 kLargestVariable = u64{256} << 20;
constexpr u64 kLargestShared = u64{1} << (kSharedRangeBits - 1);

// The last name in a mangled one: `tile` of a kernel's own __shared__ array.
std::string plain_name(const std::string& symbol) {
  if (symbol.starts_with("__local_depot")) return "its local arrays";
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  const std::string whole = text && symbol.starts_with("_Z") ? text.get() : symbol;
  return whole.substr(whole.find_last_of(':') + 1);
}

u64 literal_bits(const Operand& literal, Scalar type) {
  if (literal.kind != Operand::Kind::real || !is_float(type) || literal.real_bits == bits_of(type))
    return literal.number;
  return from_double(
      type, to_double(literal.real_bits == 32 ? Scalar::f32 : Scalar::f64, literal.number));
}

const Variable* declaration_in(const Names& names, const std::string& name) {
  if (const auto found = names.variables.find(name); found != names.variables.end())
    return &found->second;
  const auto found = names.numbered.find(name.substr(0, name.find_last_not_of("0123456789") + 1));
  if (found == names.numbered.end()) return nullptr;
  const auto number = parse_integer(name.substr(found->first.size()));
  return number && static_cast<u64>(*number) < found->second.count ? &found->second : nullptr;
}

u32 declared_bits(const Variable& variable) {
  const auto type = type_named(variable.type);
  if (!type) throw NotCovered();
  return type->bits();
}

}  // namespace

u64 size_of(const Variable& variable) { return declared_bits(variable) / 8 * variable.count; }

// Null for a label, a routine or a special register.
Lowering::Symbol* Lowering::find(const std::string& name) {
  const Routine& routine = *current_->routine;
  u32 scope = at_->scope;
  while (scope != 0 && declaration_in(routine.scopes[scope], name) == nullptr)
    scope = routine.scopes[scope].outer;
  const Variable* declared = declaration_in(routine.scopes[scope], name);
  if (declared == nullptr)
    return module_.variables.contains(name) && type_named(module_.variables.at(name).type)
               ? &module_variable(name)
               : nullptr;
  if (!type_named(declared->type)) return nullptr;

  const auto [place, is_new] = current_->symbols.try_emplace({scope, name}, Symbol{declared});
  Symbol& symbol = place->second;
  if (!is_new) return &symbol;
  const bool in_kernel = &routine == kernel_;
  if (declared->space == "reg") {
    symbol.held =
        current_->registers.emplace_back(build_.variable(integer_type(declared_bits(*declared))));
  } else if (in_kernel && scope == 0) {
    const auto position =
        static_cast<u32>(std::ranges::find(routine.parameters, name) - routine.parameters.begin());
    symbol.region = build_.region({.name = fmt::format("parameter {}", position + 1),
                                   .space = Space::constant,
                                   .argument = position});
  } else if (declared->space == "shared" || (declared->space == "local" && in_kernel)) {
    if (size_of(*declared) > kLargestShared) throw NotCovered();
    symbol.region =
        build_.region({plain_name(name), declared->space == "shared" ? Space::shared : Space::local,
                       size_of(*declared)});
  } else {
    symbol.frame_offset =
        round_up(current_->frame_bytes, std::clamp<u64>(declared->alignment, 8, 16));
    current_->frame_bytes = symbol.frame_offset + size_of(*declared);
    if (current_->frame_bytes > kLargestShared) throw NotCovered();
  }
  return &symbol;
}

Lowering::Symbol& Lowering::module_variable(const std::string& name) {
  const Variable& declared = module_.variables.at(name);
  const auto [place, is_new] = module_symbols_.try_emplace(name, Symbol{&declared});
  Symbol& symbol = place->second;
  if (!is_new) return symbol;
  const bool is_dynamic = declared.space == "shared" && declared.is_extern;
  Region region{plain_name(name), Space::shared, is_dynamic ? 0 : size_of(declared)};
  region.is_dynamic = is_dynamic;
  if (region.size > (declared.space == "shared" ? kLargestShared : kLargestVariable))
    throw NotCovered();
  if (declared.space != "shared") {
    region.space = declared.space == "const" ? Space::constant : Space::buffer;
    region.argument = static_cast<u32>(kernel_->parameters.size() + made_.variables.size());
    made_.variables.push_back(name);
  }
  if (is_dynamic && !dynamic_shared_) dynamic_shared_ = build_.region(region);
  symbol.region = is_dynamic ? *dynamic_shared_ : build_.region(region);
  if (declared.space == "shared") return symbol;
  Bytes contents = first_contents(declared);
  program_.regions[symbol.region].contents = std::move(contents);
  return symbol;
}

Bytes Lowering::first_contents(const Variable& variable) {
  Bytes bytes(size_of(variable));
  const std::size_t size = declared_bits(variable) / 8;
  for (std::size_t i = 0; i < std::min<u64>(variable.initializer.size(), variable.count); ++i) {
    const Operand& item = variable.initializer[i];
    const u64 bits = item.name.empty() ? literal_bits(item, type_named(variable.type)->scalar)
                                       : address_in_initializer(item);
    std::memcpy(&bytes[i * size], &bits, size);
  }
  return bytes;
}

// A routine's address is only ever compared, so its number will do.
u64 Lowering::address_in_initializer(const Operand& item) {
  if (!module_.variables.contains(item.name))
    return 16 * (1 + std::distance(module_.routines.begin(), module_.routines.find(item.name)));
  const u32 region = module_variable(item.name).region;
  return address_of_region(program_.regions.at(region).space, region) + item.number;
}

// In its own space, which only for shared memory differs from the generic address.
Register Lowering::address_of(const Symbol& symbol, u64 offset) {
  if (symbol.region == kNone) {
    const u64 start = address_of_region(Space::local, stack_) + symbol.frame_offset + offset;
    return apply(Op::add, Scalar::u64, build_.convert(Scalar::u64, Scalar::u32, frame_),
                 build_.constant(Scalar::u64, start));
  }
  const Space space = program_.regions[symbol.region].space;
  return build_.constant(Scalar::u64, address_of_region(space, symbol.region) -
                                          (space == Space::shared ? kSharedWindow : 0) + offset);
}

std::optional<Register> Lowering::special_register(const std::string& name) {
  const std::size_t dot = name.find('.');
  const std::string base = name.substr(0, dot);
  if (dot != std::string::npos) {
    const auto axis = static_cast<std::size_t>(name.back() - 'x');
    if (axis > 2) return std::nullopt;
    const auto along = [&](BuiltIn x) {
      return build_.built_in(static_cast<BuiltIn>(static_cast<std::size_t>(x) + axis));
    };
    if (base == "%tid") return along(BuiltIn::thread_x);
    if (base == "%ntid") return along(BuiltIn::threads_x);
    if (base == "%ctaid") return along(BuiltIn::block_x);
    if (base == "%nctaid") return along(BuiltIn::grid_x);
  }
  if (name == "%laneid") return build_.built_in(BuiltIn::lane);
  if (name == "%warpid") return build_.built_in(BuiltIn::subgroup);
  if (name == "WARP_SZ") return build_.word(kWarpLanes);
  if (name == "%dynamic_smem_size") return build_.built_in(BuiltIn::dynamic_shared_bytes);
  if (name == "%reserved_smem_offset_1") {  // where cooperative groups of several warps meet
    if (!reserved_shared_)
      reserved_shared_ = build_.region({.name = "reserved shared memory",
                                        .space = Space::shared,
                                        .size = 1024,
                                        .is_reserved = true});
    return build_.convert(Scalar::u32, Scalar::u64, address_of({.region = *reserved_shared_}, 0));
  }
  if (name == "%smid") return Register();  // The simulator has one SM.
  if (name == "%nsmid") return build_.word(1);
  if (name == "%clock" || name == "%clock64" || name == "%globaltimer") {
    const Register ticks = build_.variable(Scalar::u64);
    build_.emit({Op::clock, Scalar::u64, {ticks}});
    return ticks;
  }
  return lane_mask(name);
}

std::optional<Register> Lowering::lane_mask(const std::string& name) {
  constexpr std::array<std::string_view, 5> kMasks{"%lanemask_eq", "%lanemask_lt", "%lanemask_le",
                                                   "%lanemask_ge", "%lanemask_gt"};
  const auto mask = static_cast<std::size_t>(std::ranges::find(kMasks, name) - kMasks.begin());
  if (mask == kMasks.size()) return std::nullopt;
  const Register bit =
      apply(Op::shift_left, Scalar::u32, build_.word(mask == 2 || mask == 4 ? 2 : 1),
            build_.built_in(BuiltIn::lane));
  return mask == 0   ? bit
         : mask <= 2 ? on_words(Op::subtract, bit, 1)
                     : apply(Op::subtract, Scalar::u32, {}, bit);
}

Register Lowering::read(const Operand& from, Scalar type) {
  if (from.kind == Operand::Kind::list) throw NotCovered();
  if (from.name.empty()) return build_.constant(type, literal_bits(from, type));
  const Scalar bits = integer_type(bits_of(type));
  if (const Symbol* symbol = find(from.name)) {
    if (symbol->declared->space != "reg")
      return build_.convert(bits, Scalar::u64, address_of(*symbol, from.number));
    return build_.convert(bits, integer_type(declared_bits(*symbol->declared)), symbol->held);
  }
  if (module_.routines.contains(from.name))
    return build_.constant(type, address_in_initializer(from));
  const auto special = special_register(from.name);
  if (!special) throw NotCovered();
  return build_.convert(bits, special->is_wide() ? Scalar::u64 : Scalar::u32, *special);
}

Registers Lowering::read_parts(std::size_t index, PackedType type) {
  if (type.count == 1) return {read(index, type.scalar)};
  return build_.regrouped({read(index, integer_type(type.bits()))}, type.bits(),
                          bits_of(type.scalar));
}

Register Lowering::predicate(const Operand& from) {
  const Register value =
      from.name.empty() ? build_.word(from.number != 0 ? 1 : 0) : read(from, Scalar::u32);
  return from.is_negated ? build_.negation(value) : value;
}

// A register that is wider than the value gets it extended, by its sign if it has one.
void Lowering::write(const Operand& to, Register value, Scalar type) {
  if (to.name == "_") return;
  const Symbol* symbol = find(to.name);
  if (symbol == nullptr || symbol->declared->space != "reg") throw NotCovered();
  const Scalar from = is_float(type) ? integer_type(bits_of(type)) : type;
  build_.assign(symbol->held,
                build_.convert(integer_type(declared_bits(*symbol->declared)), from, value));
}

void Lowering::write_parts(const Registers& parts, PackedType type) {
  write(operand(0), build_.regrouped(parts, bits_of(type.scalar), type.bits()).at(0),
        type.count == 1 ? type.scalar : integer_type(type.bits()));
}

// For an instruction whose operands all have its own type.
void Lowering::each_part(PackedType type,
                         const std::function<Register(const Registers&)>& compute) {
  std::vector<Registers> in(type.count);
  for (std::size_t index = 1; index < at_->operands.size(); ++index) {
    const Registers parts = read_parts(index, type);
    for (std::size_t i = 0; i < in.size(); ++i) in[i].push_back(parts[i]);
  }
  Registers made(in.size());
  std::ranges::transform(in, made.begin(), compute);
  write_parts(made, type);
}

// For a result that may be written `d|p`.
void Lowering::write_both(Register value, Scalar type, Register second) {
  if (operand(0).kind != Operand::Kind::list) return write(operand(0), value, type);
  const Register kept = build_.compute(Op::copy, Scalar::u32, {second});
  write(operand(0).items.at(0), value, type);
  write(operand(0).items.at(1), kept, Scalar::u32);
}

}  // namespace lanewise::sim::ptx
