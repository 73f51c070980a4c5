#include "runtime/order/shared_pages.hpp"

#include <sys/mman.h>

#include "common/error.hpp"
#include "common/text.hpp"

namespace lanewise::runtime {

u64 page_bytes() {
  static const auto bytes = static_cast<u64>(sysconf(_SC_PAGESIZE));
  return bytes;
}

SharedPages::SharedPages(u64 size, bool will_follow_touches)
    : size_((size + page_bytes() - 1) / page_bytes() * page_bytes()) {
  Descriptor file(memfd_create("lanewise", MFD_CLOEXEC));
  const auto map = [&](void* at, u64 bytes, int protection, int flags, int descriptor) {
    void* start = mmap(at, bytes, protection, flags, descriptor, 0);
    return start == MAP_FAILED ? nullptr : static_cast<std::byte*>(start);
  };
  // A page of nothing lies round each view, so that a stray access meets no other allocation.
  if (size_ >= size && ftruncate(file.get(), static_cast<off_t>(size_)) == 0)
    start_ = map(nullptr, reserved(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
  const auto map_view = [&](std::byte* at) {
    return map(at, size_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file.get()) != nullptr;
  };
  if (start_ != nullptr && map_view(for_program()) && map_view(for_simulator())) {
    if (will_follow_touches) file_ = std::move(file);
    return;
  }
  if (start_ != nullptr) munmap(start_, reserved());
  throw OutOfMemory("{} of host memory could not be mapped", format_bytes(size));
}

SharedPages::~SharedPages() { munmap(start_, reserved()); }

void SharedPages::follow_touches() {
  madvise(for_simulator(), size_, MADV_REMOVE);
  untouched_ = {{0, size_}};
}

// An untouched page is a hole in the file. Unlike mincore, that holds for one that is swapped out.
std::vector<sim::ByteSet::Interval> SharedPages::newly_touched() {
  std::vector<sim::ByteSet::Interval> touched;
  for (auto [from, end] : std::exchange(untouched_, {})) {
    const auto next = [&, last = end](u64 offset, int what) {
      const off_t found = lseek(file_.get(), static_cast<off_t>(offset), what);
      if (found < 0) return what == SEEK_DATA && errno != ENXIO ? offset : last;
      return std::min(static_cast<u64>(found), last);
    };
    while (from < end) {
      const u64 data = next(from, SEEK_DATA);
      if (data > from) untouched_.emplace_back(from, data);
      from = data < end ? next(data, SEEK_HOLE) : end;
      if (from > data) touched.emplace_back(data, from);
    }
  }
  if (untouched_.empty()) file_ = Descriptor();
  return touched;
}

}  // namespace lanewise::runtime
