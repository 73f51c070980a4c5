cmake_minimum_required(VERSION 3.25)
project(sort-library LANGUAGES C)

find_package(Vulkan 1.2 REQUIRED)
find_package(lanewise REQUIRED)

add_executable(sort-library main.c)
target_compile_features(sort-library PRIVATE c_std_99)
target_link_libraries(sort-library PRIVATE lanewise::primitives Vulkan::Vulkan)
