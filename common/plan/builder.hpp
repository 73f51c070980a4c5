#pragma once

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "common/data/parallel.hpp"
#include "common/data/random.hpp"
#include "common/plan/params.hpp"
#include "common/plan/plan.hpp"

namespace lanewise {

using InputArrays = std::map<std::string, Array>;

// What an exercise writes its Plan with. Every buffer is allocated here, after its size has been
// held against the device's limits and the host's free memory.
class PlanBuilder {
 public:
  PlanBuilder(Device device, Settings params, u64 seed, InputArrays files = {});

  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] u32 width() const { return device_.subgroup_size; }
  [[nodiscard]] u32 number(std::string_view param) const;
  [[nodiscard]] std::string text(std::string_view param) const;
  [[nodiscard]] RandomStream random(std::string_view name) const { return {seed_, name}; }
  [[nodiscard]] bool is_from_file(const std::string& buffer) const;

  // A read-only buffer: the user's file if there is one, else `generate(Draw)` for each element.
  template <class T, class Generator>
  std::span<const T> input(const std::string& name, std::size_t count, const Generator& generate) {
    Buffer& added = add(name, ElementType::of<T>(), count, Role::input);
    if (!take_file(added)) {
      const auto values = writable_as<T>(allocate(added.contents, added.bytes()));
      const RandomStream random(seed_, name);
      parallel_for(count, [&](std::size_t i) { values[i] = static_cast<T>(generate(random[i])); });
    }
    return view_as<T>(*added.contents);
  }

  // A poisoned output. The caller writes the reference into the zeros returned.
  template <class T>
  std::span<T> output(const std::string& name, std::size_t count) {
    add(name, ElementType::of<T>(), count, Role::output);
    return overwritten<T>(name);
  }

  // Makes an input an output too. The caller writes the reference into the zeros returned.
  template <class T>
  std::span<T> overwritten(const std::string& name) {
    Buffer& target = buffer(name);
    target.role = Role::output;
    return writable_as<T>(allocate(target.expected, target.bytes()));
  }

  // A poisoned output that no reference can predict.
  template <class T>
  void unpredictable_output(const std::string& name, std::size_t count, Invariant invariant,
                            std::string reason) {
    add(name, ElementType::of<T>(), count, Role::output).rule = {std::move(invariant),
                                                                 std::move(reason)};
  }

  template <class T>
  void scratch(const std::string& name, std::size_t count) {
    add(name, ElementType::of<T>(), count, Role::scratch);
  }

  // Calls `fill`, which adds the first buffers and the baseline from the sizes alone. Builders that
  // share their data call it once between them, so that trying many params costs one reference.
  void data(const std::function<void()>& fill);
  void share_data(std::optional<Plan>& kept) { shared_data_ = &kept; }

  Buffer& buffer(std::string_view name);

  Pass& launch(const Kernel& kernel, Dim3 grid, Dim3 block, const std::vector<Argument>& args);
  Pass& launch(Pass pass) { return plan_.passes.emplace_back(std::move(pass)); }

  // A timed pass that sets a buffer of whole words to zero.
  void clear(const std::string& name);

  // Skips the case on a driver that would silently end a thread's loops sooner.
  void require_loop_iterations(u64 iterations) const;

  // Races a library at `job`, on copies of the buffers named, as they stand now.
  Baseline& baseline(LibraryJob job, const std::vector<std::string>& buffers);

  void moves_bytes(u64 bytes) { plan_.bytes_moved = bytes; }
  void limits(Costs most) { plan_.limits = std::move(most); }
  void shuffles_blocks() { plan_.shuffles_blocks = true; }
  void runs(std::size_t count) { plan_.runs = std::max(plan_.runs, count); }

  Plan finish() &&;

 private:
  Buffer& add(const std::string& name, ElementType type, std::size_t count, Role role);
  bool take_file(Buffer& buffer);
  static Bytes& allocate(Data& data, std::size_t bytes);

  Device device_;
  Settings params_;
  u64 seed_;
  InputArrays files_;
  Plan plan_;
  std::optional<Plan>* shared_data_ = nullptr;
};

// At least one, so that an empty problem still runs its kernel against the guard bands.
constexpr u64 blocks_for(u64 threads, u64 block) {
  return std::max<u64>(1, ceil_div(threads, block));
}

}  // namespace lanewise
