#include "cuda/frontend/launch_limits.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace lanewise::cuda {
namespace {

bool is_over(const Dim3& size, const Dim3& limit) {
  return size.x > limit.x || size.y > limit.y || size.z > limit.z;
}

bool is_empty(const Dim3& size) { return size.x == 0 || size.y == 0 || size.z == 0; }

// Registers go to whole warps, so a block may be as many warps as the SM has registers for.
u64 threads_with_registers(const CompiledKernel& kernel, const CardLimits& card) {
  constexpr u64 kWarp = 32;
  const auto [warps, registers, shared, slots] =
      limits_of(card.sm, {kWarp, kernel.stats.registers.value_or(0)});
  return std::min(registers.blocks * kWarp, card.block_threads);
}

}  // namespace

u64 most_threads(const CompiledKernel& kernel, const CardLimits& card) {
  const Dim3 bound = kernel.entry.required_block.value_or(
      kernel.entry.largest_block.value_or(Dim3{card.block_threads}));
  return std::min(bound.volume(), threads_with_registers(kernel, card));
}

std::optional<LaunchRefusal> launch_refusal(const CompiledKernel& kernel, const LaunchShape& launch,
                                            const CardLimits& card) {
  using enum LaunchRefusal::Cause;
  if (is_empty(launch.grid)) return LaunchRefusal{empty, launch.grid};
  if (is_empty(launch.block)) return LaunchRefusal{empty, launch.block};
  if (is_over(launch.grid, card.grid)) return LaunchRefusal{grid, launch.grid, card.grid};
  if (is_over(launch.block, card.block)) return LaunchRefusal{block, launch.block, card.block};

  const u64 threads = launch.block.volume();
  if (threads > card.block_threads)
    return LaunchRefusal{block_threads, {threads}, {card.block_threads}};
  if (const auto& bound = kernel.entry.largest_block; bound && threads > bound->volume())
    return LaunchRefusal{launch_bounds, {threads}, {bound->volume()}};
  if (const auto& required = kernel.entry.required_block; required && launch.block != *required)
    return LaunchRefusal{required_block, launch.block, *required};
  if (const u64 most = threads_with_registers(kernel, card); threads > most)
    return LaunchRefusal{registers, {threads}, {most}, kernel.stats.registers.value_or(0)};

  const u64 shared = kernel.stats.shared_bytes.value_or(0) + launch.shared_bytes;
  if (std::max(shared, launch.shared_bytes) > card.shared_bytes)  // The sum may have wrapped.
    return LaunchRefusal{
        shared_memory, {std::max(shared, launch.shared_bytes)}, {card.shared_bytes}};
  if (const auto& granted = launch.shared_bytes_granted; granted && launch.shared_bytes > *granted)
    return LaunchRefusal{shared_memory_unasked, {launch.shared_bytes}, {*granted}};
  if (!launch.is_cooperative) return std::nullopt;
  const u64 resident =
      card.sm_count *
      calculate_residency(card.sm, {threads, kernel.stats.registers.value_or(0), shared}).blocks;
  if (launch.grid.volume() > resident)
    return LaunchRefusal{not_resident, {launch.grid.volume()}, {resident}};
  return std::nullopt;
}

std::string to_string(const LaunchRefusal& refusal) {
  using enum LaunchRefusal::Cause;
  const std::string asked = to_string(refusal.asked);
  const std::string allowed = to_string(refusal.allowed);
  switch (refusal.cause) {
    case empty: return fmt::format("a grid or a block of {} is empty", asked);
    case grid: return fmt::format("a grid of {} blocks is over the limit of {}", asked, allowed);
    case block: return fmt::format("a block of {} threads is over the limit of {}", asked, allowed);
    case block_threads:
      return fmt::format("a block of {} threads in all is over the limit of {}", refusal.asked.x,
                         refusal.allowed.x);
    case launch_bounds:
      return fmt::format("a block of {} threads is over the kernel's __launch_bounds__ of {}",
                         refusal.asked.x, refusal.allowed.x);
    case required_block:
      return fmt::format("the block is {}, and the kernel's .reqntid requires {}", asked, allowed);
    case registers:
      return fmt::format("with {} registers a thread, a block can have {} threads, not {}",
                         refusal.registers, refusal.allowed.x, refusal.asked.x);
    case shared_memory:
      return fmt::format("{} bytes of shared memory are over the limit of {} for a block",
                         refusal.asked.x, refusal.allowed.x);
    case not_resident:
      return fmt::format("a cooperative launch has {} blocks, and only {} can be resident at once",
                         refusal.asked.x, refusal.allowed.x);
    case shared_memory_unasked: break;
  }
  return fmt::format(
      "{} bytes of dynamic shared memory are over the kernel's {}; ask for more with "
      "cudaFuncSetAttribute",
      refusal.asked.x, refusal.allowed.x);
}

}  // namespace lanewise::cuda
