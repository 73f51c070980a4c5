# Sets LANEWISE_HAS_CUDA, and enables the language if it is true.

set(LANEWISE_HAS_CUDA FALSE)
if(LANEWISE_CUDA)
  find_package(CUDAToolkit 13 QUIET)
  if(CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE)
    set(LANEWISE_HAS_CUDA TRUE)
  elseif(NOT LANEWISE_CUDA STREQUAL "AUTO")
    message(FATAL_ERROR "LANEWISE_CUDA is ON, and CUDA Toolkit 13 was not found. Put its nvcc on PATH.")
  else()
    message(NOTICE "CUDA Toolkit 13 was not found, so lanewise is built Vulkan-only.")
  endif()
endif()

if(LANEWISE_HAS_CUDA)
  # CUB picks its tuning by these. Left to nvcc's default, it would be easy to beat.
  set(CMAKE_CUDA_ARCHITECTURES 80-real 90-real 100-real 120 CACHE STRING "For the CUB baselines")
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE} CACHE FILEPATH "")
  set(CMAKE_CUDA_STANDARD 17)
  set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
  enable_language(CUDA)
endif()
