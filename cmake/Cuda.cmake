# Sets LANEWISE_HAS_CUDA, and enables the language if it is true.

set(LANEWISE_HAS_CUDA FALSE)
if(LANEWISE_CUDA)
  # Debian 12's CMake fails on a toolkit without nvToolsExt, as all are since 12.9, where it would
  # tell a project of its own version that this is deprecated.
  set(required ${CMAKE_MINIMUM_REQUIRED_VERSION})
  set(CMAKE_MINIMUM_REQUIRED_VERSION 3.24)
  find_package(CUDAToolkit 12.4 QUIET)
  set(CMAKE_MINIMUM_REQUIRED_VERSION ${required})
  set(cuda_problem "CUDA Toolkit 12.4 or later was not found")
  if(CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE)
    # nvcc refuses a host compiler that is newer than it knows.
    execute_process(COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -E -x cu /dev/null
                    RESULT_VARIABLE cuda_status OUTPUT_QUIET ERROR_VARIABLE cuda_problem)
    if(cuda_status EQUAL 0 OR DEFINED CMAKE_CUDA_HOST_COMPILER OR DEFINED ENV{CUDAHOSTCXX} OR CMAKE_CUDA_FLAGS)
      set(LANEWISE_HAS_CUDA TRUE)
    endif()
  endif()
  if(NOT LANEWISE_HAS_CUDA AND LANEWISE_CUDA STREQUAL "AUTO")
    message(NOTICE "This build cannot run CUDA on a GPU: ${cuda_problem}")
  elseif(NOT LANEWISE_HAS_CUDA)
    message(FATAL_ERROR "LANEWISE_CUDA is ON, and: ${cuda_problem}")
  endif()
endif()

if(LANEWISE_HAS_CUDA)
  # CUB picks its tuning by the architecture, so a card is never raced against another's code: with
  # none for it, the baseline is left out.
  if(LANEWISE_ALL_GPUS AND CUDAToolkit_VERSION VERSION_LESS 12.8)
    set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 86-real 89-real 90)
  elseif(LANEWISE_ALL_GPUS)
    set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 86-real 89-real 90-real 100-real 120)
  elseif(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                    OUTPUT_VARIABLE listed ERROR_QUIET)
    string(REGEX MATCHALL "(7\\.5|[89]\\.[0-9]|[1-9][0-9]\\.[0-9])\n" CMAKE_CUDA_ARCHITECTURES "${listed}")
    list(TRANSFORM CMAKE_CUDA_ARCHITECTURES REPLACE "\\.([0-9])\n" "\\1-real")
    list(REMOVE_DUPLICATES CMAKE_CUDA_ARCHITECTURES)
    if(NOT CMAKE_CUDA_ARCHITECTURES)
      set(CMAKE_CUDA_ARCHITECTURES 90-real)
    endif()
  endif()
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE} CACHE FILEPATH "")
  set(CMAKE_CUDA_STANDARD 17)
  set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
  enable_language(CUDA)
endif()
