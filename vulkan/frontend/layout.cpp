#include "vulkan/frontend/layout.hpp"

#include <algorithm>
#include <bit>

namespace lanewise::vulkan {
namespace {

constexpr u64 kAbsurdSize = u64{1} << 48;  // Sizes stop here, so that none wraps.

u64 capped_product(u64 a, u64 b) { return b != 0 && a > kAbsurdSize / b ? kAbsurdSize : a * b; }

struct Extent {
  u64 size;
  u64 alignment;

  [[nodiscard]] u64 end_after(u64 offset) const { return round_up(offset, alignment) + size; }
};

// Over every order. Of very many variables, the least aligned simply come last.
u64 worst_total(std::vector<Extent> extents) {
  constexpr std::size_t kMostSearched = 16;
  std::ranges::stable_sort(extents, std::greater{}, &Extent::alignment);
  const std::size_t searched = std::min(extents.size(), kMostSearched);
  std::vector<u64> ends(std::size_t{1} << searched);
  for (std::size_t placed = 1; placed < ends.size(); ++placed) {
    for (std::size_t last = 0; last < searched; ++last) {
      const std::size_t others = placed & ~(std::size_t{1} << last);
      if (others != placed)
        ends[placed] = std::max(ends[placed], extents[last].end_after(ends[others]));
    }
  }
  u64 end = ends.back();
  for (const Extent& rest : std::span(extents).subspan(searched)) end = rest.end_after(end);
  return end;
}

}  // namespace

u64 MemoryLayout::part_count(Id id) const {
  const Type& type = shader_.type(id);
  if (type.kind == Type::Kind::cooperative_matrix) {
    return ceil_div(capped_product(type.rows, type.columns), lanes_);
  }
  return type.count + type.members.size();
}

u64 MemoryLayout::alignment(Id id) const {
  const Type& type = shader_.type(id);
  if (type.is_scalar()) return type.bits / 8;
  if (const auto found = alignments_.find(id); found != alignments_.end()) return found->second;
  u64 most = type.element != 0 ? alignment(type.element) : 1;
  if (type.kind == Type::Kind::vector) most *= type.count == 2 ? 2 : 4;
  for (const Id member : type.members) most = std::max(most, alignment(member));
  return alignments_[id] = most;
}

u64 MemoryLayout::size(StoredType stored) const {
  const Type& type = shader_.type(stored.id);
  if (type.is_scalar()) return type.bits / 8;
  if (type.kind == Type::Kind::structure) return member_offsets(type).back();
  if (part_count(type.id) == 0) return 0;
  if (type.kind == Type::Kind::matrix && stored.row_major) {
    return capped_product(part_count(type.element), stored.matrix_stride);
  }
  return part(stored, part_count(type.id)).offset;
}

StoredPart MemoryLayout::part(StoredType stored, u64 index) const {
  const Module& module = shader_.module();
  const Type& type = shader_.type(stored.id);
  if (type.kind == Type::Kind::structure) {
    if (index >= type.members.size()) module.fail("an index is outside its struct");
    const auto member = static_cast<Word>(index);
    return {{type.members[member],
             module.decoration(type.id, spv::DecorationMatrixStride, member).value_or(0),
             module.decoration(type.id, spv::DecorationRowMajor, member).has_value()},
            member_offsets(type)[member]};
  }
  if (module.definition(type.id).op == kOpTypeLongVector)
    throw Unsupported("{} has long vectors in memory, which are not covered", module.file());
  if (type.is_scalar() || type.element == 0) module.fail("a scalar is indexed");

  const StoredType element{type.element, stored.matrix_stride, stored.row_major};
  const u64 scalar = shader_.innermost(type.id).bits / 8;
  u64 stride = module.decoration(type.id, spv::DecorationArrayStride).value_or(0);
  if (type.kind == Type::Kind::matrix) stride = stored.row_major ? scalar : stored.matrix_stride;
  if (type.kind == Type::Kind::vector && stored.row_major) stride = stored.matrix_stride;
  if (stride == 0) stride = round_up(size(element), alignment(element.id));
  return {element, capped_product(index, stride)};
}

const std::vector<u64>& MemoryLayout::member_offsets(const Type& structure) const {
  if (const auto found = offsets_.find(structure.id); found != offsets_.end()) return found->second;
  const Module& module = shader_.module();
  std::vector<u64> offsets;
  u64 end = 0;
  bool is_declared = false;
  for (Word member = 0; member < structure.members.size(); ++member) {
    const auto decoration = [&](Word which) {
      return module.decoration(structure.id, which, member);
    };
    const StoredType stored{structure.members[member],
                            decoration(spv::DecorationMatrixStride).value_or(0),
                            decoration(spv::DecorationRowMajor).has_value()};
    const auto declared = decoration(spv::DecorationOffset);
    is_declared = is_declared || declared;
    offsets.push_back(declared ? *declared : round_up(end, alignment(stored.id)));
    end = std::clamp(offsets.back() + size(stored), end, kAbsurdSize);
  }
  offsets.push_back(is_declared ? end : round_up(end, alignment(structure.id)));
  return offsets_[structure.id] = std::move(offsets);
}

u64 shared_bytes_of(const Shader& shader) {
  const MemoryLayout layout(shader);
  std::vector<Extent> extents;
  u64 largest_block = 0;  // Blocks all start at the same place.
  for (const Instruction& variable : shader.module().declared(spv::OpVariable)) {
    if (variable[0] != spv::StorageClassWorkgroup || !shader.uses(variable.result)) continue;
    const Id type = shader.type(variable.type).element;
    if (shader.module().decoration(type, spv::DecorationBlock)) {
      largest_block = std::max(largest_block, layout.size({type}));
    } else {
      extents.push_back({layout.size({type}), layout.alignment(type)});
    }
  }
  return largest_block + worst_total(std::move(extents));
}

}  // namespace lanewise::vulkan
