#include "common/io/host_memory.hpp"

#include <sys/mman.h>

#include <fstream>
#include <limits>
#include <memory>
#include <new>
#include <string>

#include "common/error.hpp"
#include "common/text.hpp"

namespace lanewise {
namespace {

constexpr std::size_t kWorthChecking = std::size_t{16} << 20;

std::size_t available_bytes() {
  std::ifstream meminfo("/proc/meminfo");
  std::string label;
  std::size_t kibibytes = 0;
  while (meminfo >> label >> kibibytes) {
    if (label == "MemAvailable:") return kibibytes * 1024;
    meminfo.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  return std::numeric_limits<std::size_t>::max();
}

// Faulting a gigabyte in one small page at a time takes longer than filling it.
void prefer_huge_pages(void* memory, std::size_t size) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  if (std::align(kHugePage, kHugePage, memory, size) != nullptr) {
    madvise(memory, size / kHugePage * kHugePage, MADV_HUGEPAGE);
  }
}

}  // namespace

void require_host_memory(std::size_t bytes) {
  if (bytes < kWorthChecking) return;
  const std::size_t available = available_bytes();
  if (bytes <= available) return;
  throw EnvironmentError(
      "too little host memory: {} more is needed and {} is free; use a smaller size",
      format_bytes(bytes), format_bytes(available));
}

Bytes allocate_bytes(std::size_t size) {
  require_host_memory(size);
  try {
    Bytes bytes;
    bytes.reserve(size);
    prefer_huge_pages(bytes.data(), size);
    bytes.resize(size);
    return bytes;
  } catch (const std::bad_alloc&) {
    throw EnvironmentError("too little host memory: {} could not be allocated; use a smaller size",
                           format_bytes(size));
  }
}

}  // namespace lanewise
