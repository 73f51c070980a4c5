find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

file(GLOB test_sources CONFIGURE_DEPENDS *.cpp)
add_executable(lanewise_tests ${test_sources})
target_link_libraries(lanewise_tests PRIVATE lanewise_cli lanewise_runtime_order lanewise_runtime_fatbin
                      GTest::gmock rapidcheck)
target_compile_options(lanewise_tests PRIVATE -O0)  # They only call the code, and build in half the time.
set_target_properties(lanewise_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 6)
add_dependencies(lanewise_tests lanewise)

# The Vulkan programs that `simulate` is tried on.
add_executable(vulkan_scenarios programs/vulkan/scenarios.cpp)
target_link_libraries(vulkan_scenarios PRIVATE lanewise_vulkan_frontend volk)
target_compile_options(vulkan_scenarios PRIVATE -O0)
add_dependencies(lanewise_tests vulkan_scenarios)

# Each entry is one process, because a process opens its device, at one width, once. They run from
# the repository's root. A suite's name says what it needs:
#   Device*  the device under test    Cli*  the program, on lavapipe    others  nothing
function(lanewise_test name filter)
  add_test(NAME ${name} COMMAND lanewise_tests --gtest_brief=1 --gtest_filter=${filter}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set(environment LANEWISE_BINARY=$<TARGET_FILE:lanewise> RC_PARAMS=seed=1 ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 TIMEOUT 1800)
endfunction()

find_file(LAVAPIPE_ICD NAMES lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json lvp_icd.json
          PATH_SUFFIXES share/vulkan/icd.d REQUIRED)
set(on_lavapipe VK_DRIVER_FILES=${LAVAPIPE_ICD} CUDA_VISIBLE_DEVICES=)

lanewise_test(host "-Device*:*/Device*:Cli*:*/Cli*:Sim*:*/Sim*")
lanewise_test(simulator "Sim*:*/Sim*")
lanewise_test(cli "Cli*:*/Cli*" ${on_lavapipe} LP_NATIVE_VECTOR_WIDTH=256)
foreach(width 4 8 16)
  math(EXPR bits "32 * ${width}")
  lanewise_test(lavapipe-${width} "Device*:*/Device*" ${on_lavapipe}
                LP_NATIVE_VECTOR_WIDTH=${bits} LANEWISE_TEST_DEVICE=lavapipe-${width})
endforeach()
lanewise_test(cuda-against-vulkan "Device*:*/Device*" LANEWISE_TEST_DEVICE=gpu)

add_subdirectory(${PROJECT_SOURCE_DIR}/primitives/tests primitives)

add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install.sh build ${PROJECT_BINARY_DIR})
add_test(NAME fresh-clone COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install.sh clone ${PROJECT_SOURCE_DIR})
set_tests_properties(install fresh-clone PROPERTIES
  ENVIRONMENT "${on_lavapipe}" SKIP_RETURN_CODE 77 TIMEOUT 1800)
