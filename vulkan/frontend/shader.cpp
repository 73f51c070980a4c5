#include "vulkan/frontend/shader.hpp"

#include <algorithm>

#include "common/text.hpp"

namespace lanewise::vulkan {

Shader::Shader(Spirv spirv, const Launch& launch)
    : module_(std::move(spirv), launch.code.source.name) {
  choose_entry(launch.code.entry_point);
  follow_calls();
  specialise(launch);
  find_local_size();
}

Shader::Shader(Spirv spirv, std::string file, const std::string& entry_point,
               const std::map<u32, u64>& constants)
    : module_(std::move(spirv), std::move(file)) {
  choose_entry(entry_point);
  follow_calls();
  for (const auto& [id, declared] : open_constants()) {
    if (const auto given = constants.find(id); given != constants.end())
      specialization_[id] = {element_type(declared), given->second};
  }
  find_local_size();
}

void Shader::choose_entry(const std::string& wanted) {
  for (const Instruction& entry : module_.declared(spv::OpEntryPoint)) {
    if (entry[0] != spv::ExecutionModelGLCompute) continue;
    entry_names_.push_back(entry.text(2));
    if (entry_ != 0 || (!wanted.empty() && wanted != entry_names_.back())) continue;
    entry_ = entry[1];
    entry_name_ = entry_names_.back();
  }
  if (entry_names_.empty()) throw InputError("{} is not a compute shader", module_.file());
  if (entry_ == 0) {
    throw InputError("{} has no entry point '{}'{}; it has {}", module_.file(), wanted,
                     suggestion(wanted, entry_names_), join(entry_names_));
  }
}

void Shader::follow_calls() {
  functions_ = {&module_.function(entry_)};
  for (std::size_t next = 0; next < functions_.size(); ++next) {
    for (const Id id : functions_[next]->uses) {
      if (used_.insert(id).second && module_.definition(id).op == spv::OpFunction) {
        functions_.push_back(&module_.function(id));
      }
    }
  }
}

std::vector<Instruction> Shader::modes(Word mode) const {
  std::vector<Instruction> found;
  for (const Word op : {spv::OpExecutionMode, spv::OpExecutionModeId}) {
    for (const Instruction& declared : module_.declared(op)) {
      if (declared[0] == entry_ && declared[1] == mode) found.push_back(declared);
    }
  }
  return found;
}

// The constants that give the local size, if any do. The built-in overrides the execution mode.
std::vector<Id> Shader::local_size_ids() const {
  for (const Word op : {spv::OpSpecConstantComposite, spv::OpConstantComposite}) {
    for (const Instruction& size : module_.declared(op)) {
      if (module_.decoration(size.result, spv::DecorationBuiltIn) == spv::BuiltInWorkgroupSize) {
        return {size[0], size[1], size[2]};
      }
    }
  }
  const auto by_id = modes(spv::ExecutionModeLocalSizeId);
  return by_id.empty() ? std::vector<Id>{} : std::vector{by_id[0][2], by_id[0][3], by_id[0][4]};
}

std::map<u32, Id> Shader::open_constants() const {
  std::map<u32, Id> types;
  for (const Word op : {spv::OpSpecConstant, spv::OpSpecConstantTrue, spv::OpSpecConstantFalse}) {
    for (const Instruction& open : module_.declared(op)) {
      if (const auto id = module_.decoration(open.result, spv::DecorationSpecId))
        types[*id] = open.type;
    }
  }
  return types;
}

void Shader::specialise(const Launch& launch) {
  const std::vector<Id> size_ids = local_size_ids();
  const std::array block{launch.block.x, launch.block.y, launch.block.z};
  for (std::size_t axis = 0; axis < size_ids.size(); ++axis) {
    if (const auto open = module_.decoration(size_ids[axis], spv::DecorationSpecId)) {
      specialization_[*open] = {ElementType::of<u32>(), block.at(axis)};
    }
  }

  std::map<u32, Id> types = open_constants();
  const std::string& file = module_.file();
  for (const auto& [id, given] : launch.shader.constants) {
    if (!types.contains(id)) throw InputError("{} has no specialization constant {}", file, id);
    const ElementType declared = element_type(types[id]);
    const auto element = Element::nearest(declared, given);
    if (!element) {
      throw InputError("constant {} of {} is {} and is given {}", id, file, declared.name(),
                       static_cast<double>(given));
    }
    if (specialization_.try_emplace(id, *element).first->second.bits != element->bits) {
      throw InputError("constant {} of {} is its local size, and differs from the block", id, file);
    }
  }
}

void Shader::find_local_size() {
  const std::vector<Id> size_ids = local_size_ids();
  const auto fixed = modes(spv::ExecutionModeLocalSize);
  if (!size_ids.empty()) {
    local_size_ = {number(size_ids[0]), number(size_ids[1]), number(size_ids[2])};
  } else if (!fixed.empty()) {
    local_size_ = {fixed[0][2], fixed[0][3], fixed[0][4]};
  } else {
    module_.fail("it has no local size");
  }
}

Id Shader::earlier(Id id, const Instruction& user) const {
  if (&module_.definition(id) >= &module_.definition(user.result)) {
    module_.fail(fmt::format("%{} is used before it is defined", id));
  }
  return id;
}

const Type& Shader::type(Id id) const {
  if (const auto found = types_.find(id); found != types_.end()) return found->second;
  return types_[id] = read_type(module_.definition(id));
}

Type Shader::read_type(const Instruction& definition) const {
  using enum Type::Kind;
  const auto part = [&](std::size_t operand) { return earlier(definition[operand], definition); };
  const auto width = [&] {
    const Word bits = definition[0];
    if (bits != 8 && bits != 16 && bits != 32 && bits != 64)
      module_.fail("a number has an odd width");
    return bits;
  };
  const Id id = definition.result;
  switch (definition.op) {
    case spv::OpTypeBool: return {id, boolean, 32};
    case spv::OpTypeInt: return {id, integer, width(), definition[1] != 0};
    case spv::OpTypeFloat:
      return {id, floating, width(), true,
              definition.size() > 1 ? std::optional(definition[1]) : std::nullopt};
    case spv::OpTypeVector:
      return {.id = id, .kind = vector, .element = part(0), .count = definition[1]};
    case spv::OpTypeMatrix:
      return {.id = id, .kind = matrix, .element = part(0), .count = definition[1]};
    case spv::OpTypeArray:
      return {.id = id, .kind = array, .element = part(0), .count = number(part(1))};
    case spv::OpTypeRuntimeArray: return {.id = id, .kind = runtime_array, .element = part(0)};
    case spv::OpTypeStruct:
      for (const Id member : definition.operands) {
        if (module_.definition(member).op != spv::OpTypePointer) (void)earlier(member, definition);
      }
      return {.id = id, .kind = structure, .members = definition.operands};
    case spv::OpTypePointer:
      return {.id = id,
              .kind = pointer,
              .bits = 64,
              .element = definition[1],
              .storage = definition[0]};
    case kOpTypeCooperativeMatrix:
      return {.id = id,
              .kind = cooperative_matrix,
              .element = part(0),
              .rows = number(part(2)),
              .columns = number(part(3)),
              .scope = static_cast<Word>(number(part(1)))};
    case spv::OpTypeImage:
    case spv::OpTypeSampler:
    case spv::OpTypeSampledImage: return {id, opaque, 64};
    default: return {id};
  }
}

const Type& Shader::innermost(Id id) const {
  const Type& outer = type(id);
  return outer.is_scalar() || outer.element == 0 ? outer : innermost(outer.element);
}

ElementType Shader::element_type(Id id) const {
  using enum ElementType::Kind;
  const Type& scalar = innermost(id);
  if (!scalar.is_scalar()) return {};
  if (scalar.kind != Type::Kind::floating) {
    return {scalar.is_signed ? signed_integer : unsigned_integer, scalar.bits / 8};
  }
  static const std::map<std::optional<Word>, FloatEncoding> kEncodings{
      {std::nullopt, FloatEncoding::ieee},
      {kEncodingBfloat16, FloatEncoding::bfloat},
      {kEncodingE4m3, FloatEncoding::e4m3},
      {kEncodingE5m2, FloatEncoding::e5m2}};
  if (const auto known = kEncodings.find(scalar.encoding); known != kEncodings.end()) {
    const ElementType number{floating, scalar.bits / 8, known->second};
    if (std::ranges::count(ElementType::all(), number) > 0) return number;
  }
  throw Unsupported("{} has a {}-bit float format that lanewise does not know", module_.file(),
                    scalar.bits);
}

}  // namespace lanewise::vulkan
