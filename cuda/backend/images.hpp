#pragma once

#include <map>
#include <set>

#include "cuda/backend/context.hpp"
#include "cuda/frontend/objects.hpp"

namespace lanewise::cuda {

// The arrays and objects of one workload. Each image has a buffer too, which is what is filled and
// read back, and its texels are copied from there before the passes and back after them.
class Images {
 public:
  using AddressOf = std::function<std::byte*(std::string_view buffer)>;

  Images(Context& context, AddressOf address_of)
      : context_(context), address_of_(std::move(address_of)) {}
  Images(const Images&) = delete;
  Images& operator=(const Images&) = delete;
  ~Images();

  // The buffer must outlive this.
  u64 object(const Buffer& buffer, ObjectKind kind);
  void note_use_as_buffer(const Buffer& buffer);

  enum class Copy { upload, restore, download };  // To restore is for those changed in place.
  void queue(Copy copy) const;

 private:
  cudaArray_t array_of(const Buffer& buffer);
  void require_one_home(const Buffer& buffer) const;

  Context& context_;
  AddressOf address_of_;
  std::map<const Buffer*, Owned<cudaArray_t, cudaFreeArray>> arrays_;
  std::set<const Buffer*> used_as_buffers_;
  std::multimap<std::pair<const void*, ObjectKind>, u64>
      objects_;  // by their array or their address
};

}  // namespace lanewise::cuda
