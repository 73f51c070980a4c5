# Sets LANEWISE_HAS_CUDA, and enables the language if it is true.

set(LANEWISE_HAS_CUDA FALSE)
if(LANEWISE_CUDA)
  find_package(CUDAToolkit 13 QUIET)
  if(CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE)
    set(LANEWISE_HAS_CUDA TRUE)
  elseif(NOT LANEWISE_CUDA STREQUAL "AUTO")
    message(FATAL_ERROR "LANEWISE_CUDA is ON, and CUDA Toolkit 13 was not found. Put its nvcc on PATH.")
  else()
    message(NOTICE "CUDA Toolkit 13 was not found, so this build cannot run CUDA on a GPU.")
  endif()
endif()

if(LANEWISE_HAS_CUDA)
  # CUB picks its tuning by the architecture, so a card is never raced against another's code: with
  # none for it, the baseline is left out.
  if(LANEWISE_ALL_GPUS)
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
