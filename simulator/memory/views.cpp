#include "simulator/memory/views.hpp"

namespace lanewise::sim {

u32 AddressSpace::open_view(std::string name, Range range,
                            std::shared_ptr<const Resource> resource) {
  const Window window = range.address == 0 ? Window{} : window_on(range);
  const u32 number = take_number();
  allocations_[number] = std::make_unique<Allocation>(
      Allocation{.name = std::move(name),
                 .address = address_of_allocation(Space::buffer, number),
                 .size = window.size,
                 .window = window,
                 .is_view = true,
                 .resource = std::move(resource)});
  views_.insert(number);
  return number;
}

void AddressSpace::close_view(u32 number) {
  allocations_[number]->is_freed = true;
  allocations_[number]->window = {.number = number};
  views_.erase(number);
  freed_.push_back(number);
}

void AddressSpace::empty_views_of(u32 number) {
  for (const u32 view : views_) {
    Window& window = allocations_[view]->window;
    if (window.number == number) window = {.number = number};
  }
}

const Allocation* view_at(const AddressSpace& memory, u32 half) {
  const Allocation* const view = half - 1 < kMostAllocations
                                     ? memory.near(address_of_allocation(Space::buffer, half - 1))
                                     : nullptr;
  return view != nullptr && !view->is_freed && view->resource ? view : nullptr;
}

Range range_under(const AddressSpace& memory, const Allocation& view) {
  if (view.window.storage == nullptr) return {};
  return {memory[view.window.number].address + view.window.begin, view.window.size};
}

ResourceHandle Views::add(std::string name, Range range, Resource resource) {
  const u32 number =
      memory_.open_view(std::move(name), range, std::make_shared<Resource>(std::move(resource)));
  numbers_.insert(number);
  return u64{number + 1} << 32 | (number + 1);
}

BufferHandle Views::add_buffer(std::string name, Range range) {
  const u32 number = memory_.open_view(std::move(name), range, nullptr);
  numbers_.insert(number);
  return {memory_[number].address, range.size};
}

bool Views::remove(ResourceHandle handle) {
  const u32 number = static_cast<u32>(handle) - 1;
  if (handle >> 32 != number + 1 || numbers_.erase(number) == 0) return false;
  memory_.close_view(number);
  return true;
}

void Views::clear() {
  for (const u32 number : std::exchange(numbers_, {})) memory_.close_view(number);
}

}  // namespace lanewise::sim
