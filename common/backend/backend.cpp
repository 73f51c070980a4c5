#include "common/backend/backend.hpp"

#include "common/io/host_memory.hpp"

namespace lanewise {

void Memory::generate(const Generator& contents) {
  Bytes bytes = allocate_bytes(layout().end - layout().begin);
  contents(0, bytes);
  write(layout().begin, bytes);
}

}  // namespace lanewise
