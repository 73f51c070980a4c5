# The libraries that come from the system. Debian 12's versions are the baseline.

find_package(Threads REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(CLI11 2.1 REQUIRED)
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

find_path(TOML_INCLUDE_DIR toml++/toml.h REQUIRED)
add_library(lanewise::toml INTERFACE IMPORTED)  # Used header-only.
target_include_directories(lanewise::toml INTERFACE ${TOML_INCLUDE_DIR})

find_path(HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED)
add_library(lanewise::highway INTERFACE IMPORTED)  # Used header-only.
target_include_directories(lanewise::highway INTERFACE ${HIGHWAY_INCLUDE_DIR})

# Makes lanewise::<name> from a header and a library, static if there is one, so that the binary
# runs on other machines.
function(lanewise_import name header library)
  find_path(${name}_INCLUDE_DIR ${header} PATH_SUFFIXES ${name} REQUIRED)
  find_library(${name}_LIBRARY NAMES lib${library}.a ${library} REQUIRED)
  add_library(lanewise::${name} INTERFACE IMPORTED)
  target_include_directories(lanewise::${name} INTERFACE ${${name}_INCLUDE_DIR})
  target_link_libraries(lanewise::${name} INTERFACE ${${name}_LIBRARY})
endfunction()

lanewise_import(stb stb_image.h stb)
lanewise_import(xxhash xxhash.h xxhash)
lanewise_import(zstd zstd.h zstd)
lanewise_import(lz4 lz4.h lz4)
lanewise_import(zlib zlib.h z)
lanewise_import(minizip unzip.h minizip)
target_link_libraries(lanewise::minizip INTERFACE lanewise::zlib)
