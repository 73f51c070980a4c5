#pragma once

#include <mutex>

#include "simulator/memory/storage.hpp"

namespace lanewise::sim {

// Keeps each page as it was before a launch first wrote it, so that the launch can be run again.
// Unless it is undone, what was written stays. The host's threads may meanwhile be writing other
// bytes of a borrowed storage, so there only the launch's own are put back.
class Journal {
 public:
  struct Written {
    u32 number;  // of the window
    u64 begin;
    u64 end;
  };

  Journal() = default;
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal();

  // Prepares those bytes of the window's storage. If that is borrowed, all of them must then be
  // written. Several threads may call it.
  void before_writing(const Window& window, u64 begin, u64 end) {
    for (u64 page = begin / Storage::kPageBytes; page * Storage::kPageBytes < end; ++page) {
      if (window.storage->state_of(page).load(std::memory_order_acquire) != Storage::kSaved)
        save(window, page);
    }
    if (window.storage->is_borrowed())
      std::memset(&window.storage->written_[begin], 1, end - begin);
  }

  void undo();
  // Whole pages, in no order.
  [[nodiscard]] std::vector<Written> written() const;

 private:
  struct Page {
    Storage* storage;
    u32 number;
    u64 page;
    // Each is empty if there is nothing to keep: the first, if the page was still to be filled.
    std::vector<std::byte> bytes;
    std::vector<std::byte> undefined;
    std::vector<u32> stored_numbers;
  };

  void save(const Window& window, u64 page);
  static void restore(const Page& saved);
  static void forget_writes(const Page& saved);

  std::mutex mutex_;
  std::vector<Page> pages_;
};

}  // namespace lanewise::sim
