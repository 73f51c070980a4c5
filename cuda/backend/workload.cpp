#include "cuda/backend/workload.hpp"

#include <algorithm>
#include <bit>

#include "common/lists.hpp"
#include "cuda/backend/tensor_map.hpp"
#include "cuda/frontend/arguments.hpp"
#include "cuda/frontend/source_text.hpp"

namespace lanewise::cuda {

StreamWorkload::StreamWorkload(Context& context, std::span<const Buffer> buffers)
    : context_(context), buffers_(buffers.begin(), buffers.end()) {
  for (const Buffer& buffer : buffers_) memories_.emplace_back(context_, buffer.bytes());
}

void StreamWorkload::add_launch(const Launch& launch) {
  const LoadedKernel& kernel = context_.kernel(launch.code);
  const auto values = std::make_shared<std::vector<Bytes>>();
  rebindings_.emplace_back([this, launch, values, &kernel] {
    const Launch given = with_objects(
        launch, kernel.entry(), buffers_,
        [&](const Buffer& image, ObjectKind kind) { return images_.object(image, kind); });
    *values = pack_arguments(given, kernel.entry(), [&](const Pointer& pointer) -> u64 {
      if (pointer.buffer.empty()) return 0;
      images_.note_use_as_buffer(buffers_[index_of(buffers_, pointer.buffer)]);
      return std::bit_cast<u64>(address(pointer.buffer) + pointer.offset);
    });
    for (std::size_t i = 0; i < launch.args.size(); ++i) {
      const auto* pointer = std::get_if<Pointer>(&launch.args[i].value);
      if (pointer != nullptr && pointer->boxes)
        (*values)[i] = tensor_map(*pointer->boxes, address(pointer->buffer) + pointer->offset);
    }
  })();
  kernel.require_launchable(launch);
  stats_.push_back(kernel.stats(launch));
  passes_.add(launch);
  for (const std::string& note : notes_on(launch.code)) add_once(notes_, remark(note));
  kernel.reset_constants(context_.stream());
  std::map<std::byte*, std::size_t> constants;
  for (const auto& [symbol, buffer] : constant_copies(launch, kernel.constants(), buffers_)) {
    constants[kernel.constant_address(symbol)] = buffer;
  }
  add_step([this, &kernel, constants = std::move(constants), values, grid = launch.grid,
            block = launch.block, shared_bytes = launch.shared_bytes,
            starts_early = launch.starts_early, stream = context_.stream()]() {
    for (const auto& [variable, buffer] : constants) queue_constant(variable, buffer);
    std::vector<void*> parameters;
    parameters.reserve(values->size());
    for (Bytes& value : *values) parameters.push_back(value.data());
    kernel.launch(grid, block, parameters.data(), stream, shared_bytes, starts_early);
  });
}

std::byte* StreamWorkload::address(std::string_view buffer) const {
  return memories_[index_of(buffers_, buffer)].data();
}

std::vector<std::byte*> StreamWorkload::addresses() const {
  std::vector<std::byte*> all;
  all.reserve(memories_.size());
  for (const DeviceMemory& memory : memories_) all.push_back(memory.data());
  return all;
}

void StreamWorkload::relocate() {
  for (DeviceMemory& memory : memories_) memory.relocate();
  for (const auto& rebind : rebindings_) rebind();
}

std::vector<Finding> StreamWorkload::run() {
  set_up_();
  constants_.clear();
  images_.queue(Images::Copy::upload);
  passes_.run(steps_.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) steps_[i]();
    context_.finish();
  });
  images_.queue(Images::Copy::download);
  return {};
}

void StreamWorkload::checkpoint() {
  for (std::size_t b = 0; b < buffers_.size(); ++b) {
    if (buffers_[b].changed_in_place()) memories_[b].checkpoint();
  }
}

std::vector<double> StreamWorkload::time(std::size_t samples, Workload* prelude,
                                         std::span<const std::size_t> splits) {
  images_.queue(Images::Copy::upload);
  std::vector<std::vector<Event>> marks(samples);
  for (auto& events : marks)
    std::generate_n(std::back_inserter(events), splits.size() + 2, make_event);

  for (const auto& events : marks) {
    auto next = events.begin();
    const auto mark = [&] { LANEWISE_CUDA(cudaEventRecord((next++)->get(), context_.stream())); };
    for (DeviceMemory& memory : memories_) memory.queue_restore();
    images_.queue(Images::Copy::restore);
    set_up_();
    context_.hold_stream();
    if (prelude != nullptr) dynamic_cast<StreamWorkload&>(*prelude).queue();
    mark();
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      if (std::ranges::binary_search(splits, i)) mark();
      steps_[i]();
    }
    mark();
    context_.release_stream();
    // With more work queued behind it, a sample would read up to a microsecond longer.
    context_.finish();
  }

  images_.queue(Images::Copy::download);
  std::vector<double> microseconds;
  for (const auto& events : marks) {
    for (std::size_t i = 1; i < events.size(); ++i) {
      float milliseconds = 0;
      LANEWISE_CUDA(cudaEventElapsedTime(&milliseconds, events[i - 1].get(), events[i].get()));
      microseconds.push_back(1000.0 * milliseconds);
    }
  }
  return microseconds;
}

// An input that is there already is not copied again, so that its copy is no part of a time.
void StreamWorkload::queue_constant(std::byte* variable, std::size_t buffer) {
  const auto [held, is_new] = constants_.try_emplace(variable, buffer);
  if (!is_new && held->second == buffer && buffers_[buffer].role == Role::input) return;
  held->second = buffer;
  LANEWISE_CUDA(cudaMemcpyAsync(variable, memories_[buffer].data(), buffers_[buffer].bytes(),
                                cudaMemcpyDeviceToDevice, context_.stream()));
}

void StreamWorkload::queue() const {
  for (const auto& step : steps_) step();
}

}  // namespace lanewise::cuda
