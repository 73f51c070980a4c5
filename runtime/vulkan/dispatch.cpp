#include "runtime/vulkan/dispatch.hpp"

#include <cstdio>

#include "runtime/vulkan/bound_images.hpp"
#include "runtime/vulkan/device.hpp"

namespace lanewise::runtime::icd {
namespace {

// Memory in place of what the program did not give, so that the line that uses it can be named.
class StandIn {
 public:
  StandIn(std::string lack, u64 size)
      : lack_(std::move(lack)), range_{driver().memory().allocate({lack_, size}), size} {
    driver().memory().fill(range_, {});
  }
  StandIn(const StandIn&) = delete;
  StandIn& operator=(const StandIn&) = delete;
  ~StandIn() { driver().memory().free(range_.address); }

  [[nodiscard]] sim::Range range() const { return range_; }
  [[nodiscard]] const std::string& lack() const { return lack_; }
  [[nodiscard]] std::optional<sim::Address> first_in(const sim::ByteSet& bytes) const {
    return bytes.first_within(range_.address, range_.address + range_.size);
  }

 private:
  std::string lack_;
  sim::Range range_;
};

class Dispatch {
 public:
  Dispatch(const BoundState& bound, Dim3 grid)
      : bound_(bound), pipeline_(*bound.pipeline), lowered_(pipeline_.lowered()), grid_(grid) {}

  void run(Queue& queue, Dim3 first_block) {
    if (!lowered_.kernel || !is_within_limits()) return define_all_bound();
    for (const vulkan::Binding& binding : lowered_.interface.bindings)
      arguments_.push_back(argument_for(binding));
    arguments_.push_back(push_argument());

    Launched launched = driver().simulation.launch(
        {pipeline_.name(),
         ShaderOrigin{lowered_.shader.get(), &lowered_.interface, pipeline_.required_lanes},
         {.kernel = lowered_.kernel,
          .grid = grid_,
          .block = lowered_.interface.local_size,
          .arguments = std::move(arguments_),
          .first_block = first_block,
          .robust_buffers = pipeline_.has_robust_buffers,
          .records_footprint = true}});
    for (const sim::Printed& printed : launched.result.printed) {
      std::fputs(printed.text.c_str(), stderr);
      if (!printed.text.ends_with('\n')) std::fputc('\n', stderr);
    }
    if (launched.result.ending != sim::Ending::finished) define_all_bound();
    if (!launched.is_watched) define_mapped(launched.result.written);

    std::vector<Use> uses;
    for (sim::Touched& touched : launched.result.footprint) {
      if (uses_stand_in(touched, launched.label)) continue;
      images_.check_layouts(touched, launched.label);
      const Scope scope = scope_of(touched);
      uses.push_back({scope, std::move(touched)});
    }
    for (const auto& [stand_in, is_required] : absent_) {
      if (is_required) report_lack(launched.label, stand_in.lack(), nullptr);
    }
    queue.touch({launched.label}, std::move(uses));
  }

 private:
  [[nodiscard]] bool is_within_limits() const {
    if (std::max({grid_.x, grid_.y, grid_.z}) <= kPortableGrid) return true;
    Demands demands;
    demands.use("maxComputeWorkGroupCount[0]", grid_.x);
    demands.use("maxComputeWorkGroupCount[1]", grid_.y);
    demands.use("maxComputeWorkGroupCount[2]", grid_.z);
    driver().hold_to_profile(fmt::format("`{}`", pipeline_.name()), demands);
    // Real devices allow more along x, but a count made from garbage would never end.
    constexpr u64 kMostRun = u64{1} << 24;
    return grid_.x <= kMostRun / (grid_.y * grid_.z);
  }

  sim::LaunchArgument argument_for(const vulkan::Binding& binding) {
    if (!binding.is_used) return Bytes();
    const u32 number = binding.slot.binding;
    const auto bound = bound_.sets.find(binding.slot.set);
    if (bound == bound_.sets.end()) return lacking(binding, "no descriptor set is bound there");
    const DescriptorSet& set = *bound->second.descriptors;
    if (set.inline_blocks.contains(number)) return set.inline_blocks.at(number);
    const auto declared = set.layout->bindings.find(number);
    if (declared == set.layout->bindings.end())
      return lacking(binding, "the set's layout lacks it");
    if (!binding.has_handles()) return buffer_for(binding, bound->second, 0);

    Bytes table;
    for (u32 i = 0; i < descriptors_in(binding, set); ++i) {
      const std::string name =
          binding.count ? fmt::format("{}[{}]", binding.name, i) : binding.name;
      if (binding.kind == vulkan::Binding::Kind::buffer) {
        sim::append_handle(table,
                           images_.views().add_buffer(name, buffer_for(binding, bound->second, i)));
        continue;
      }
      const auto given = set.images.find({number, i});
      sim::append_handle(
          table, images_.add(binding, name, given == set.images.end() ? nullptr : &given->second,
                             "its descriptor was never written"));
    }
    return table;
  }

  // An array whose length is open ends with the last descriptor that was written.
  static u32 descriptors_in(const vulkan::Binding& binding, const DescriptorSet& set) {
    u32 count = binding.descriptors();
    const auto reach = [&](const auto& written) {
      const auto after = written.upper_bound({binding.slot.binding, ~u32{0}});
      if (after == written.begin()) return;
      const auto [number, element] = std::prev(after)->first;
      if (number == binding.slot.binding) count = std::max(count, element + 1);
    };
    if (binding.count == 0U) {
      reach(set.buffers);
      reach(set.images);
    }
    return count;
  }

  sim::LaunchArgument lacking(const vulkan::Binding& binding, std::string_view why) {
    if (!binding.has_handles()) return stand_in(binding, why);
    Bytes table;
    for (u32 i = 0; i < binding.descriptors(); ++i) {
      if (binding.kind == vulkan::Binding::Kind::buffer)
        sim::append_handle(table, images_.views().add_buffer(binding.name, stand_in(binding, why)));
      else
        sim::append_handle(table, images_.add(binding, binding.name, nullptr, why));
    }
    return table;
  }

  sim::Range buffer_for(const vulkan::Binding& binding, const BoundState::Set& bound, u32 element) {
    const DescriptorSet& set = *bound.descriptors;
    const SetLayout::Binding& declared = set.layout->bindings.at(binding.slot.binding);
    const auto given = set.buffers.find({binding.slot.binding, element});
    const bool is_required = !declared.is_partially_bound;
    if (given == set.buffers.end()) {
      return stand_in(binding,
                      binding.count ? "one of its descriptors was never written"
                                    : "its descriptor was never written",
                      is_required);
    }

    sim::Range range = given->second.range;
    if (const auto dynamic = declared.first_dynamic)
      range = moved(given->second, bound.dynamic_offsets.at(*dynamic + element), binding);
    if (driver().memory().holding(range) == nullptr)
      return stand_in(binding, "its buffer's memory has been freed", is_required);
    hold_range_to_profile(binding, range);
    if (binding.uniform) uniforms_.push_back(range);
    return range;
  }

  [[nodiscard]] sim::Range moved(const BufferDescriptor& descriptor, u32 offset,
                                 const vulkan::Binding& binding) const {
    const sim::Address start = std::min(descriptor.range.address + offset, descriptor.buffer_end);
    const sim::Range range{start, std::min(descriptor.range.size, descriptor.buffer_end - start)};
    if (range.size < descriptor.range.size) {
      driver().report(FindingKind::invalid_call,
                      fmt::format("of `{}` has a dynamic offset of {} for `{}`, which moves its {} "
                                  "bytes past the end of their buffer",
                                  pipeline_.name(), offset, binding.name, descriptor.range.size));
    }
    return range;
  }

  void hold_range_to_profile(const vulkan::Binding& binding, sim::Range range) const {
    const VkPhysicalDeviceLimits& limits = device_properties().v10.limits;
    if (range.size <=
        (binding.uniform ? limits.maxUniformBufferRange : limits.maxStorageBufferRange))
      return;
    Demands demands;
    demands.use(binding.uniform ? "maxUniformBufferRange" : "maxStorageBufferRange", range.size);
    driver().hold_to_profile(fmt::format("`{}`", pipeline_.name()), demands);
  }

  sim::Range stand_in(const vulkan::Binding& binding, std::string_view why,
                      bool is_required = true) {
    constexpr u64 kRoom = 16 << 20;
    const std::string lack = fmt::format("`{}` (set {}, binding {}), and {}", binding.name,
                                         binding.slot.set, binding.slot.binding, why);
    if (!absent_.empty() && absent_.back().first.lack() == lack)
      return absent_.back().first.range();
    return absent_
        .emplace_back(std::piecewise_construct, std::tuple(lack, kRoom), std::tuple(is_required))
        .first.range();
  }

  // A byte that was not given is a fault only if it is read.
  sim::LaunchArgument push_argument() {
    const u32 size = lowered_.interface.push_constants.bytes;
    Bytes bytes(size);
    std::copy_n(bound_.push_constants.begin(), std::min(size, kMostPushBytes), bytes.begin());
    const PushMask given = bound_.pushed & pipeline_.push_bytes;
    if (size <= kMostPushBytes && (push_mask(0, size) & ~given).none()) return bytes;
    const sim::Range range = pushed_.emplace("the push constants", size).range();
    driver().memory().write(range.address, bytes);
    return range;
  }

  bool uses_stand_in(const sim::Touched& touched, const std::string& label) {
    for (auto& [stand_in, is_required] : absent_) {
      if (!stand_in.first_in(touched.bytes)) continue;
      report_lack(label, stand_in.lack(), &touched);
      is_required = false;
      return true;
    }
    if (!pushed_ || !pushed_->first_in(touched.bytes)) return false;
    const sim::Range all = pushed_->range();
    for (u64 offset = 0; offset < all.size; ++offset) {
      const bool is_in_layout = offset < kMostPushBytes && pipeline_.push_bytes[offset];
      if ((is_in_layout && bound_.pushed[offset]) ||
          !touched.bytes.first_within(all.address + offset, all.address + offset + 1)) {
        continue;
      }
      report_lack(label,
                  fmt::format("byte {} of the push constants, which {}", offset,
                              is_in_layout ? "vkCmdPushConstants has not set"
                                           : "no range of the pipeline's layout covers"),
                  &touched);
      break;
    }
    return true;
  }

  static void report_lack(const std::string& label, const std::string& lack,
                          const sim::Touched* use) {
    Finding finding{.kind = FindingKind::invalid_call,
                    .message = fmt::format("{} uses {}", label, lack)};
    if (use != nullptr) {
      finding.locations = {use->location};
      finding.locations.front().message = use->writes ? "it is written here" : "it is read here";
    }
    driver().simulation.report(std::move(finding));
  }

  [[nodiscard]] Scope scope_of(const sim::Touched& touched) const {
    if (touched.writes) {
      return {kStorageWrite.stages,
              kStorageWrite.accesses | (touched.is_atomic ? kStorageRead.accesses : 0)};
    }
    if (images_.is_sampled(touched)) return kSampledRead;
    const auto holds_it = [&](sim::Range range) {
      return touched.bytes.first_within(range.address, range.address + range.size).has_value();
    };
    return std::ranges::any_of(uniforms_, holds_it) ? kUniformRead : kStorageRead;
  }

  // What it would have written is unknown, and must not be taken for unset memory.
  void define_all_bound() const {
    const auto define = [](sim::Range range) {
      if (driver().memory().holding(range) != nullptr) driver().memory().define(range);
    };
    for (const auto& [number, set] : bound_.sets) {
      for (const auto& [place, descriptor] : set.descriptors->buffers) define(descriptor.range);
      for (const auto& [place, descriptor] : set.descriptors->images) {
        if (descriptor.texels) define(descriptor.texels->range);
        if (descriptor.view)
          define({descriptor.view->image->address, descriptor.view->view.bytes()});
      }
    }
  }

  // With no footprint, nothing would tell when the host may overwrite these.
  static void define_mapped(std::span<const sim::Range> written) {
    for (const sim::Range& range : written) {
      if (driver().mapped.overlaps({range.address, range.address + range.size}))
        driver().memory().define(range);
    }
  }

  const BoundState& bound_;
  Pipeline& pipeline_;
  const LoweredShader& lowered_;
  Dim3 grid_;
  std::vector<sim::LaunchArgument> arguments_;
  std::vector<sim::Range> uniforms_;
  std::list<std::pair<StandIn, bool>>
      absent_;  // with whether it is a fault though it is not reached
  std::optional<StandIn> pushed_;
  BoundImages images_{pipeline_.has_robust_images};
};

}  // namespace

void dispatch(Queue& queue, const BoundState& bound, Dim3 grid, Dim3 first_block) {
  if (grid.x != 0 && grid.y != 0 && grid.z != 0) Dispatch(bound, grid).run(queue, first_block);
}

void dispatch_indirect(Queue& queue, const BoundState& bound, sim::Range counts) {
  require_live(counts);
  const std::string name = fmt::format("vkCmdDispatchIndirect of `{}`", bound.pipeline->name());
  queue.touch({name}, {{kIndirectRead, touching(counts, false)}});
  const sim::Window window = driver().memory().window_on(counts);
  VkDispatchIndirectCommand grid{};
  driver().memory().read(counts.address, std::as_writable_bytes(std::span(&grid, 1)));
  if (window.storage->next_undefined(window.begin, window.begin + window.size) <
      window.begin + window.size) {
    driver().simulation.report(Finding{.kind = FindingKind::uninitialized,
                                       .message = name + " takes its counts from unset memory"});
    return;
  }
  dispatch(queue, bound, {grid.x, grid.y, grid.z});
}

}  // namespace lanewise::runtime::icd
