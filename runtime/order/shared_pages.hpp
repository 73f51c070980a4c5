#pragma once

#include <cstddef>

#include "common/io/descriptor.hpp"
#include "simulator/memory/byte_set.hpp"

namespace lanewise::runtime {

u64 page_bytes();

// Zeroed memory at two addresses, so that the program's view can be protected while the simulator
// works in its own. It costs nothing until it is touched.
class SharedPages {
 public:
  // Throws OutOfMemory.
  explicit SharedPages(u64 size, bool will_follow_touches = false);
  SharedPages(const SharedPages&) = delete;
  SharedPages& operator=(const SharedPages&) = delete;
  ~SharedPages();

  [[nodiscard]] std::byte* for_program() const { return start_ + page_bytes(); }
  [[nodiscard]] std::byte* for_simulator() const { return for_program() + size_ + page_bytes(); }
  [[nodiscard]] u64 size() const { return size_; }  // in whole pages, which is what to watch

  // Makes every page untouched, and follows which are touched from then on, through either view.
  // That holds a file descriptor until all of them have been.
  void follow_touches();
  [[nodiscard]] bool has_untouched() const { return !untouched_.empty(); }
  // The offsets of the pages that were first touched since the last call.
  std::vector<sim::ByteSet::Interval> newly_touched();

 private:
  [[nodiscard]] u64 reserved() const { return 2 * size_ + 3 * page_bytes(); }

  u64 size_;
  std::byte* start_ = nullptr;
  Descriptor file_;
  std::vector<sim::ByteSet::Interval> untouched_;
};

}  // namespace lanewise::runtime
