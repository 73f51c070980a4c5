#include "cuda/backend/tensor_map.hpp"

#include <cuda.h>

#include <array>

#include "common/error.hpp"
#include "cuda/backend/api.hpp"

namespace lanewise::cuda {

Bytes tensor_map(const TensorBoxes& boxes, void* address) {
  static_assert(sizeof(CUtensorMap) == TensorBoxes::kMapBytes);
  constexpr std::array kTypes{CU_TENSOR_MAP_DATA_TYPE_UINT8, CU_TENSOR_MAP_DATA_TYPE_UINT16,
                              CU_TENSOR_MAP_DATA_TYPE_UINT32};
  const std::array<cuuint64_t, 2> size{boxes.columns, boxes.rows};
  const cuuint64_t pitch = u64{boxes.columns} * boxes.element_bytes;
  const std::array<cuuint32_t, 2> box{TensorBoxes::kRowBytes / boxes.element_bytes, boxes.box_rows};
  const std::array<cuuint32_t, 2> steps{1, 1};
  CUtensorMap map{};
  const CUresult status = LANEWISE_DRIVER_FUNCTION(cuTensorMapEncodeTiled)(
      &map, kTypes.at(boxes.element_bytes / 2), 2, address, size.data(), &pitch, box.data(),
      steps.data(), CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
      CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  if (status != CUDA_SUCCESS)
    throw Unsupported("the driver refused a tensor map, with error {}", static_cast<int>(status));
  const auto bytes = std::as_bytes(std::span(&map, 1));
  return {bytes.begin(), bytes.end()};
}

}  // namespace lanewise::cuda
