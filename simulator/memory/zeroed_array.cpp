#include "simulator/memory/zeroed_array.hpp"

#include <sys/mman.h>

#include <cstdlib>

#include "common/error.hpp"

namespace lanewise::sim {
namespace {

// From here on it is mapped, since malloc refuses more than the machine has, touched or not.
constexpr std::size_t kLeastMapped = std::size_t{2} << 20;
// Up to here it is likely to be touched all over, and large pages save most of the faults.
constexpr std::size_t kMostDense = std::size_t{256} << 20;

void* map_zeros(std::size_t bytes) {
  void* const start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) return nullptr;
  madvise(start, bytes, bytes <= kMostDense ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
  return start;
}

}  // namespace

void* allocate_zeros(std::size_t bytes) {
  void* const start = bytes < kLeastMapped ? std::calloc(bytes + 1, 1) : map_zeros(bytes);
  if (start == nullptr) throw OutOfMemory("the simulator cannot have {} bytes of memory", bytes);
  return start;
}

void free_zeros(void* start, std::size_t bytes) {
  if (bytes < kLeastMapped) return std::free(start);
  munmap(start, bytes);
}

}  // namespace lanewise::sim
