// The registers that tell a thread where and when it runs.

#include "simulator/ptx/lowering.hpp"

namespace lanewise::sim::ptx {
namespace {

struct LaneMask {
  u32 bit = 1;  // before it is shifted by the lane
  enum { itself, those_below, the_rest } takes = itself;
};

}  // namespace

Register Lowering::special_register(std::string_view name) {
  using enum BuiltIn;
  static const std::map<std::string_view, BuiltIn> kBuiltIns{
      {"%tid.x", thread_x},   {"%tid.y", thread_y},   {"%tid.z", thread_z},
      {"%ntid.x", threads_x}, {"%ntid.y", threads_y}, {"%ntid.z", threads_z},
      {"%ctaid.x", block_x},  {"%ctaid.y", block_y},  {"%ctaid.z", block_z},
      {"%nctaid.x", grid_x},  {"%nctaid.y", grid_y},  {"%nctaid.z", grid_z},
      {"%laneid", lane},      {"%warpid", subgroup},  {"%dynamic_smem_size", dynamic_shared_bytes}};
  // The simulator has one SM, which holds as many warps as an H100's.
  static const std::map<std::string_view, u32> kConstants{
      {"%smid", 0}, {"%nsmid", 1}, {"%nwarpid", 64}};
  static const std::map<std::string_view, LaneMask> kMasks{
      {"%lanemask_eq", {1, LaneMask::itself}},
      {"%lanemask_lt", {1, LaneMask::those_below}},
      {"%lanemask_le", {2, LaneMask::those_below}},
      {"%lanemask_ge", {1, LaneMask::the_rest}},
      {"%lanemask_gt", {2, LaneMask::the_rest}}};
  // How far each is shifted down.
  static const std::map<std::string_view, u32> kClocks{
      {"%clock", 0},       {"%clock_hi", 32},      {"%clock64", 0},
      {"%globaltimer", 0}, {"%globaltimer_lo", 0}, {"%globaltimer_hi", 32}};

  if (kBuiltIns.contains(name)) return build_.built_in(kBuiltIns.at(name));
  if (kConstants.contains(name)) return build_.word(kConstants.at(name));
  if (kMasks.contains(name)) {
    const LaneMask mask = kMasks.at(name);
    const Register bit =
        apply(Op::shift_left, Scalar::u32, build_.word(mask.bit), build_.built_in(lane));
    return mask.takes == LaneMask::itself        ? bit
           : mask.takes == LaneMask::those_below ? on_words(Op::subtract, bit, 1)
                                                 : apply(Op::subtract, Scalar::u32, {}, bit);
  }
  if (kClocks.contains(name)) {
    const Register ticks = build_.variable(Scalar::u64);
    build_.emit({Op::clock, Scalar::u64, {ticks}});
    return apply(Op::shift_right, Scalar::u64, ticks, build_.word(kClocks.at(name)));
  }
  if (name == "%reserved_smem_offset_1") return reserved_shared_memory();
  // These two hold the address of the grid's workspace, which only a cooperative launch has.
  if (name != "%envreg1" && name != "%envreg2") throw NotCovered{std::string(name)};
  asks_for_grid_workspace_ = true;
  return build_.built_in(name == "%envreg1" ? workspace_high : workspace_low);
}

// Where cooperative groups of several warps meet.
Register Lowering::reserved_shared_memory() {
  if (!reserved_shared_) {
    reserved_shared_ = build_.region({.name = "reserved shared memory",
                                      .space = Space::shared,
                                      .size = 1024,
                                      .is_reserved = true});
  }
  return build_.word(address_of_region(Space::shared, *reserved_shared_) - kSharedWindow);
}

// True as well if the module does not say where the statement at hand comes from.
bool Lowering::may_be_in_cooperative_groups() const {
  const Statement* statement = at_.statement;
  for (const Instance* instance = at_.instance; instance != nullptr; instance = instance->caller) {
    const std::vector<cuda::ptx::Line>& lines = instance->survey().body->lines;
    for (u32 line = statement->line; line != 0; line = lines[line].caller) {
      const auto file = module_.source_files().find(lines[line].file);
      if (file == module_.source_files().end() ||
          file->second.find("cooperative_groups") != std::string::npos)
        return true;
    }
    statement = instance->call;
  }
  return false;
}

}  // namespace lanewise::sim::ptx
