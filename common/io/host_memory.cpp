#include "common/io/host_memory.hpp"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <memory>
#include <new>
#include <string>

#include "common/data/parallel.hpp"
#include "common/error.hpp"
#include "common/text.hpp"

namespace lanewise {
namespace {

constexpr std::size_t kWorthChecking = std::size_t{16} << 20;

// From a line such as "MemAvailable: 12 kB".
std::optional<std::size_t> listed_bytes(const char* file, std::string_view wanted) {
  std::ifstream lines(file);
  std::size_t kibibytes = 0;
  for (std::string label; lines >> label;) {
    if (label == wanted && lines >> kibibytes) return kibibytes * 1024;
    lines.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  return std::nullopt;
}

// The least that the machine, a container's limit and `ulimit -v` leave.
std::size_t available_bytes() {
  const auto left_of = [](std::size_t limit, std::string_view used) {
    return limit - std::min(limit, listed_bytes("/proc/self/status", used).value_or(0));
  };
  std::size_t container = 0;
  if (!(std::ifstream("/sys/fs/cgroup/memory.max") >> container)) container = SIZE_MAX;
  rlimit addresses{RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &addresses);
  return std::min({listed_bytes("/proc/meminfo", "MemAvailable:").value_or(SIZE_MAX),
                   left_of(container, "RssAnon:"), left_of(addresses.rlim_cur, "VmSize:")});
}

// On one core and in small pages, faulting a gigabyte in takes longer than filling it.
void fault_in(void* memory, std::size_t size) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  if (std::align(kHugePage, kHugePage, memory, size) == nullptr) return;
  const std::size_t pages = size / kHugePage;
  madvise(memory, pages * kHugePage, MADV_HUGEPAGE);
  parallel_ranges(pages, kBytesPerThread / kHugePage, [&](std::size_t begin, std::size_t end) {
    madvise(static_cast<std::byte*>(memory) + begin * kHugePage, (end - begin) * kHugePage,
            MADV_POPULATE_WRITE);
  });
}

}  // namespace

void require_host_memory(std::size_t bytes) {
  if (bytes < kWorthChecking) return;
  const std::size_t available = available_bytes();
  if (bytes <= available) return;
  throw OutOfMemory("too little host memory: {} more is needed and {} is free; use a smaller size",
                    format_bytes(bytes), format_bytes(available));
}

Bytes allocate_bytes(std::size_t size) {
  require_host_memory(size);
  try {
    Bytes bytes;
    bytes.reserve(size);
    fault_in(bytes.data(), size);
    bytes.resize(size);
    return bytes;
  } catch (const std::bad_alloc&) {
    throw EnvironmentError("too little host memory: {} could not be allocated; use a smaller size",
                           format_bytes(size));
  }
}

}  // namespace lanewise
