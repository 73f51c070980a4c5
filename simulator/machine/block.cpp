#include "simulator/machine/block.hpp"

#include <algorithm>

namespace lanewise::sim {
namespace {

u32 value_of(BuiltIn which, const Grid& grid, Dim3 block, u32 slot) {
  const auto axis = [&](Dim3 size) {
    return static_cast<u32>(
        std::array{size.x, size.y, size.z}.at(static_cast<std::size_t>(which) % 3));
  };
  if (which <= BuiltIn::thread_z) return axis(position_in(grid.block, grid.threads[slot]));
  if (which <= BuiltIn::block_z) return axis(block) + axis(grid.first_block);
  if (which <= BuiltIn::grid_z) return axis(grid.blocks);
  if (which <= BuiltIn::threads_z) return axis(grid.block);
  if (which == BuiltIn::dynamic_shared_bytes) return static_cast<u32>(grid.shared_bytes);
  if (which == BuiltIn::workspace_high) return static_cast<u32>(grid.workspace >> 32);
  if (which == BuiltIn::workspace_low) return static_cast<u32>(grid.workspace);
  if (which == BuiltIn::lane) return slot % grid.width;
  return which == BuiltIn::subgroup ? slot / grid.width : grid.subgroups();
}

bool differs_by_block(BuiltIn which) {
  return which >= BuiltIn::block_x && which <= BuiltIn::block_z;
}

}  // namespace

RegisterFile::RegisterFile(const Program& program, u32 width)
    : stride_(row_stride(width)),
      words_(std::size_t{program.rows} * stride_),
      any_tainted_(program.rows),
      taints_(program.rows) {
  for (const auto& [held, bits] : program.constants) {
    for (u32 lane = 0; lane < stride_; ++lane) set(held, lane, bits);
  }
}

[[gnu::noinline]] void RegisterFile::set_taint(Register value, u32 lane, const Taint& taint) {
  if (taint.bits == 0) return define(value, Lanes::only(lane));
  auto& taints = taints_[value.row()];
  if (!taints) taints = std::make_unique<Taints>(Taints{{}, std::vector<Taint>(stride_)});
  taints->lanes = tainted(value) | Lanes::only(lane);
  taints->each[lane] = taint;
  any_tainted_[value.row()] = 1;
}

void RegisterFile::define(Register value, Lanes lanes) {
  if (any_tainted_[value.row()] == 0) return;
  any_tainted_[value.row()] = (taints_[value.row()]->lanes -= lanes) ? 1 : 0;
}

void RegisterFile::define_all() { std::ranges::fill(any_tainted_, 0); }

Block::Block(const Grid& grid, u32 seat_number)
    : seat(seat_number),
      memory(*grid.memory),
      regions(static_cast<u32>(grid.program->regions.size())) {
  const Program& program = *grid.program;
  for (u32 index = 0; index < grid.subgroups(); ++index) {
    Subgroup& subgroup =
        subgroups.emplace_back(Subgroup{.number = index, .registers = {program, grid.width}});
    for (u32 lane = 0; lane < grid.width; ++lane) {
      const u32 slot = index * grid.width + lane;
      if (grid.threads[slot] == kNone) continue;
      subgroup.launched |= Lanes::only(lane);
      for (const auto& [held, which] : program.built_ins)
        subgroup.registers.set(held, lane, value_of(which, grid, {}, slot));
    }
  }

  const u32 first_number = kMostAllocations + seat * regions;
  for (const Region& region : program.regions) {
    if (region.argument != kNone) {
      windows.push_back(grid.arguments.at(region.argument));
      continue;
    }
    const u64 size = grid.size_of(region);
    Storage& storage =
        own_memory.emplace_back(size * (region.space == Space::local ? grid.slots() : 1));
    storage.write(0, region.contents);
    const auto number_if_shared =
        region.space == Space::shared ? first_number + static_cast<u32>(windows.size()) : kNone;
    windows.push_back({&storage, 0, size, region.space, number_if_shared});
  }
}

void Block::start(const Grid& grid, u64 index, u64 started_before) {
  const Program& program = *grid.program;
  number = index;
  serial = started_before;
  const Dim3 position = position_in(grid.blocks, index);
  for (Subgroup& subgroup : subgroups) {
    subgroup.live = subgroup.launched;
    subgroup.strands = {{0, subgroup.launched}};
    subgroup.ended = {};
    subgroup.iterations = 0;
    subgroup.arrivals = 0;
    subgroup.registers.define_all();
    for (const auto& [held, which] : program.built_ins) {
      if (differs_by_block(which))
        std::fill_n(subgroup.registers.row(held), grid.width, value_of(which, grid, position, 0));
    }
  }
  for (u32 r = 0; r < regions; ++r) {
    const Region& region = program.regions[r];
    if ((region.space != Space::shared && region.space != Space::local) || region.is_stack)
      continue;
    windows[r].storage->unset(0, windows[r].storage->size(), kUnsetPattern);
    windows[r].storage->write(0, region.contents);
  }
}

std::pair<u32, u64> Block::locate(u64 address) const {
  const auto nearest = [](u64 value, u64 bits) { return (value + (u64{1} << (bits - 1))) >> bits; };
  const u64 range = nearest(address, kRangeBits);
  u64 region = nearest(address - kSharedWindow, kSharedRangeBits) - 1;
  if (range != kMostRanges) {
    if (const u32 allocation = memory.number_near(address); allocation != kNone)
      return {regions + allocation, address - memory[allocation].address};
    const u64 constants = first_range_of(Space::constant);
    region = (range < constants ? range : range - constants) % kMostRanges;
  }
  if (region >= regions) return {kNone, address};
  const u64 start = address_of_region(windows[region].space, region);
  if (nearest(start, kRangeBits) != range) return {kNone, address};
  return {static_cast<u32>(region), address - start};
}

u64 Block::fingerprint() const {
  u64 sum = 0;
  const auto add = [&](u64 value) { sum = (sum ^ value) * 0x9e3779b97f4a7c15 + (sum >> 29); };
  const auto add_bytes = [&](std::span<const std::byte> bytes) {
    add(std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
  };
  for (const Subgroup& subgroup : subgroups) {
    add_bytes(std::as_bytes(subgroup.registers.all()));
    add(subgroup.arrivals);
    for (const Strand& strand : subgroup.strands) {
      add(u64{strand.pc} << 8 | static_cast<u64>(strand.state));
      for (std::size_t word = 0; word < 4; ++word) add(strand.lanes.word(word));
    }
  }
  for (const Window& each : windows) {
    if (each.space == Space::local) add_bytes({each.storage->data(), each.storage->size()});
  }
  return sum;
}

}  // namespace lanewise::sim
