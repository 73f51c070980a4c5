#include "simulator/memory/journal.hpp"

namespace lanewise::sim {

Journal::~Journal() {
  for (const Page& saved : pages_) {
    saved.storage->states_[saved.page] = Storage::kReady;
    forget_writes(saved);
  }
  for (const Page& saved : pages_) {
    if (saved.storage->defined_below() / Storage::kPageBytes == saved.page)
      saved.storage->find_defined();
  }
}

void Journal::save(const Window& window, u64 page) {
  Storage& storage = *window.storage;
  const Storage::PageState state = storage.claim(page, Storage::kSaved);
  if (state == Storage::kSaved) return;

  Page saved{&storage, window.number, page};
  const u64 begin = page * Storage::kPageBytes;
  const u64 end = begin + storage.size_of(page);
  if (state == Storage::kPending) {
    storage.fill_page(page);
  } else {
    saved.bytes.assign(storage.data() + begin, storage.data() + end);
    if (end > storage.defined_below())
      saved.undefined.assign(storage.undefined() + begin, storage.undefined() + end);
    if (const u32* const numbers = storage.stored_numbers_.data())
      saved.stored_numbers.assign(numbers + begin, numbers + end);
  }
  storage.state_of(page).store(Storage::kSaved, std::memory_order_release);
  const std::scoped_lock lock(mutex_);
  pages_.push_back(std::move(saved));
}

void Journal::restore(const Page& saved) {
  Storage& storage = *saved.storage;
  const u64 begin = saved.page * Storage::kPageBytes;
  const u64 size = storage.size_of(saved.page);
  const auto put_back = [&](const auto& kept, auto* all) {
    if (kept.empty()) std::memset(all + begin, 0, size * sizeof *all);
    std::ranges::copy(kept, all + begin);
  };
  if (!storage.is_borrowed()) put_back(saved.bytes, storage.data());
  for (u64 at = 0; storage.is_borrowed() && at < size; ++at) {
    if (storage.written_[begin + at] != 0) storage.data()[begin + at] = saved.bytes[at];
  }
  forget_writes(saved);
  put_back(saved.undefined, storage.undefined());
  if (storage.stored_numbers_) put_back(saved.stored_numbers, storage.stored_numbers_.data());
  storage.states_[saved.page] = saved.bytes.empty() ? Storage::kPending : Storage::kReady;
  if (saved.bytes.empty()) ++storage.pending_;
  if (!saved.undefined.empty() || (saved.bytes.empty() && !storage.contents_are_defined_))
    storage.defined_below_ = std::min(storage.defined_below_, begin);
}

void Journal::forget_writes(const Page& saved) {
  const Storage& storage = *saved.storage;
  if (storage.is_borrowed())
    std::memset(&storage.written_[saved.page * Storage::kPageBytes], 0,
                storage.size_of(saved.page));
}

void Journal::undo() {
  for (const Page& saved : pages_) restore(saved);
  pages_.clear();
}

std::vector<Journal::Written> Journal::written() const {
  std::vector<Written> all;
  for (const Page& saved : pages_) {
    const u64 begin = saved.page * Storage::kPageBytes;
    all.push_back({saved.number, begin, begin + saved.storage->size_of(saved.page)});
  }
  return all;
}

}  // namespace lanewise::sim
