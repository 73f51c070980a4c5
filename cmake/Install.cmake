# `cmake --install`, and a .deb and a .tar.gz from `cpack`. The tree can be moved anywhere.

include(GNUInstallDirs)
set(share ${CMAKE_INSTALL_DATADIR})

install(TARGETS lanewise)
install(FILES shaders/include/cuda_warp.glsl DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/lanewise)
install(DIRECTORY examples DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES README.md LICENSE NOTICES.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES completions/lanewise.bash DESTINATION ${share}/bash-completion/completions RENAME lanewise)
install(FILES completions/_lanewise DESTINATION ${share}/zsh/vendor-completions)
install(FILES completions/lanewise.fish DESTINATION ${share}/fish/vendor_completions.d)

# Debian has no static fmt, and each release has another version of it, so it goes along.
get_target_property(fmt_kind fmt::fmt TYPE)
if(fmt_kind STREQUAL SHARED_LIBRARY)
  install(IMPORTED_RUNTIME_ARTIFACTS fmt::fmt LIBRARY DESTINATION lib/lanewise)
endif()
foreach(library IN LISTS LANEWISE_CARRIED_LIBRARIES)
  cmake_path(GET library FILENAME name)
  file(REAL_PATH ${library} library)
  install(FILES ${library} DESTINATION lib/lanewise RENAME ${name})
endforeach()

# One search path serves the build and the install. To change it later, CMake would pad it with empty
# entries, and each of those means the current folder.
set_target_properties(lanewise PROPERTIES
  INSTALL_RPATH "$ORIGIN/../lib/lanewise;$ORIGIN/toolchain-lib" BUILD_WITH_INSTALL_RPATH ON)

# The licences of the very versions that are linked. NOTICES.md says what each one covers.
function(lanewise_install_licence name file)
  if(EXISTS ${file})
    file(REAL_PATH ${file} file)
    install(FILES ${file} DESTINATION ${CMAKE_INSTALL_DOCDIR}/licences RENAME ${name})
  else()
    install(CODE "message(WARNING \"${file} was not found. Add the licence of ${name} before you pass this on.\")")
  endif()
endfunction()

foreach(package glslang-dev libcli11-dev libfmt-dev libhwy-dev libshaderc-dev spirv-headers
                libstb-dev libtomlplusplus-dev libvulkan-dev libvulkan-volk-dev libxxhash-dev
                liblz4-dev libminizip-dev libzstd-dev nlohmann-json3-dev spirv-tools zlib1g-dev)
  lanewise_install_licence(${package} /usr/share/doc/${package}/copyright)
endforeach()
lanewise_install_licence(Apache-2.0 /usr/share/common-licenses/Apache-2.0)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The lanewise authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Checks and times CUDA kernels against Vulkan compute shaders")
set(CPACK_PACKAGE_DESCRIPTION
  "Runs one computation through both APIs on one GPU, checks that the results\nare identical, and compares warps with subgroups.")
set(CPACK_PACKAGE_FILE_NAME lanewise-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.36), libstdc++6 (>= 12), libvulkan1")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS mesa-vulkan-drivers)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS vulkan-validationlayers)
include(CPack)
