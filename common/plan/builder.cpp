#include "common/plan/builder.hpp"

#include <cmath>

#include "common/error.hpp"
#include "common/io/host_memory.hpp"
#include "common/plan/room.hpp"

namespace lanewise {
namespace {

bool expects_nan(const Buffer& buffer) {
  if (!buffer.expected) return false;
  const auto is_nan = [](auto value) { return std::isnan(value); };
  if (buffer.type == ElementType::of<float>()) {
    return std::ranges::any_of(view_as<float>(*buffer.expected), is_nan);
  }
  return buffer.type == ElementType::of<double>() &&
         std::ranges::any_of(view_as<double>(*buffer.expected), is_nan);
}

}  // namespace

PlanBuilder::PlanBuilder(Device device, Settings params, u64 seed, InputArrays files)
    : device_(std::move(device)),
      params_(std::move(params)),
      seed_(seed),
      files_(std::move(files)) {}

u32 PlanBuilder::number(std::string_view param) const {
  return static_cast<u32>(whole_number(params_, param));
}

std::string PlanBuilder::text(std::string_view param) const {
  const Value* value = find(params_, param);
  if (value == nullptr) throw InputError("the exercise declares no param '{}'", param);
  return to_string(*value);
}

bool PlanBuilder::is_from_file(const std::string& buffer) const { return files_.contains(buffer); }

void PlanBuilder::data(const std::function<void()>& fill) {
  if (shared_data_ != nullptr && *shared_data_) {
    plan_.buffers = (*shared_data_)->buffers;
    plan_.baseline = (*shared_data_)->baseline;
    return;
  }
  fill();
  if (shared_data_ != nullptr) *shared_data_ = plan_;
}

Buffer& PlanBuilder::buffer(std::string_view name) {
  return plan_.buffers[index_of(plan_.buffers, name)];
}

Pass& PlanBuilder::launch(const Kernel& kernel, Dim3 grid, Dim3 block,
                          const std::vector<Argument>& args) {
  return launch(builtin_pass(kernel, grid, block, args));
}

void PlanBuilder::clear(const std::string& name) {
  constexpr u64 kBlock = 128;        // the most that Vulkan promises
  constexpr u64 kMostBlocks = 2048;  // More would wait for their launch, and not for the memory.
  const auto words = static_cast<u32>(buffer(name).bytes() / sizeof(u32));
  launch({"clear", "clear"}, {std::min(blocks_for(words, kBlock), kMostBlocks)}, {kBlock},
         {name, words});
}

void PlanBuilder::require_loop_iterations(u64 iterations) const {
  if (!device_.loop_limit || iterations < *device_.loop_limit) return;
  throw Unsupported(
      "a thread may need {} loop iterations, and this driver silently stops at {}; use a smaller "
      "size or a newer driver",
      iterations, *device_.loop_limit);
}

Baseline& PlanBuilder::baseline(LibraryJob job, const std::vector<std::string>& buffers) {
  Baseline& added = plan_.baseline.emplace(Baseline{job});
  for (const auto& used : buffers) added.buffers.push_back(buffer(used));
  return added;
}

Plan PlanBuilder::finish() && {
  for (auto& output : plan_.buffers) {
    if (output.rule.is_exact() && expects_nan(output)) {
      output.rule = {WithinUlp{0}, "the result holds a NaN, whose bits IEEE 754 leaves open"};
    }
  }
  return std::move(plan_);
}

Buffer& PlanBuilder::add(const std::string& name, ElementType type, std::size_t count, Role role) {
  Buffer added{.name = name, .type = type, .count = count, .role = role};
  require_within_limits(added, device_);
  if (count > kMaxSize) {
    throw InputError("buffer '{}' would have {} elements, and kernels index at most {}", name,
                     count, kMaxSize);
  }
  plan_.buffers.push_back(std::move(added));
  require_room(plan_.buffers, device_);
  return plan_.buffers.back();
}

bool PlanBuilder::take_file(Buffer& buffer) {
  const auto file = files_.find(buffer.name);
  if (file == files_.end()) return false;
  const Array& array = file->second;
  if (array.type != buffer.type || array.count() != buffer.count) {
    throw InputError("buffer '{}' needs {} {} elements, and its file has {} {}", buffer.name,
                     buffer.count, buffer.type.name(), array.count(), array.type.name());
  }
  buffer.contents = array.data;
  buffer.shape = array.shape;
  return true;
}

Bytes& PlanBuilder::allocate(Data& data, std::size_t bytes) {
  const auto allocated = std::make_shared<Bytes>(allocate_bytes(bytes));
  data = allocated;
  return *allocated;
}

}  // namespace lanewise
