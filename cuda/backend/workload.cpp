#include "cuda/backend/workload.hpp"

#include <bit>

namespace lanewise::cuda {

StreamWorkload::StreamWorkload(Context& context, std::span<const Buffer> buffers)
    : context_(context), buffers_(buffers.begin(), buffers.end()) {
  for (const Buffer& buffer : buffers_) memories_.emplace_back(context_, buffer.bytes());
}

void StreamWorkload::add_launch(const Launch& launch) {
  std::vector<u64> values;  // A narrower scalar lies in the low bytes, which come first.
  std::vector<std::size_t> sizes;
  for (const Argument& argument : launch.args) {
    const auto* scalar = std::get_if<Element>(&argument.value);
    values.push_back(scalar != nullptr
                         ? scalar->bits
                         : std::bit_cast<u64>(address(std::get<std::string>(argument.value))));
    sizes.push_back(scalar != nullptr ? scalar->type.size : sizeof(void*));
  }
  const LoadedKernel& kernel = context_.kernel(launch.code);
  kernel.require_launchable(sizes, launch.block);
  stats_.push_back(kernel.stats(launch.block));
  add_step([&kernel, values, grid = launch.grid, block = launch.block,
            stream = context_.stream()]() mutable {
    std::vector<void*> parameters;
    parameters.reserve(values.size());
    for (u64& value : values) parameters.push_back(&value);
    kernel.launch(grid, block, parameters.data(), stream);
  });
}

std::byte* StreamWorkload::address(std::string_view buffer) const {
  return memories_[index_of(buffers_, buffer)].data();
}

void StreamWorkload::run() {
  queue();
  context_.finish();
}

void StreamWorkload::checkpoint() {
  for (std::size_t b = 0; b < buffers_.size(); ++b) {
    if (buffers_[b].changed_in_place()) memories_[b].checkpoint();
  }
}

std::vector<double> StreamWorkload::time(std::size_t samples, Workload* prelude) {
  std::vector<std::pair<Event, Event>> marks(samples);
  for (auto& mark : marks) mark = {make_event(), make_event()};

  for (const auto& [start, stop] : marks) {
    for (DeviceMemory& memory : memories_) memory.queue_restore();
    context_.hold_stream();
    if (prelude != nullptr) dynamic_cast<StreamWorkload&>(*prelude).queue();
    LANEWISE_CUDA(cudaEventRecord(start.get(), context_.stream()));
    queue();
    LANEWISE_CUDA(cudaEventRecord(stop.get(), context_.stream()));
    context_.release_stream();
  }
  context_.finish();

  std::vector<double> microseconds;
  for (const auto& [start, stop] : marks) {
    float milliseconds = 0;
    LANEWISE_CUDA(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()));
    microseconds.push_back(1000.0 * milliseconds);
  }
  return microseconds;
}

void StreamWorkload::queue() const {
  for (const auto& step : steps_) step();
}

}  // namespace lanewise::cuda
