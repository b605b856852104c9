# What is installed, and the .deb and .tar.gz that CPack makes of it. Each library installs itself.
set(data_folder ${CMAKE_INSTALL_DATADIR}/jetson-xfer)
if(SKBUILD)
  install(TARGETS jetson-xfer DESTINATION ${SKBUILD_SCRIPTS_DIR})
else()
  install(TARGETS jetson-xfer)
endif()
install(DIRECTORY scripts/scenarios DESTINATION ${data_folder})
install(FILES docs/report.schema.json DESTINATION ${data_folder})
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})

# The program writes these itself, from its table of commands.
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  set(page ${PROJECT_BINARY_DIR}/generated/jetson-xfer.1)
  set(completion ${PROJECT_BINARY_DIR}/generated/jetson-xfer)
  add_custom_command(OUTPUT ${page} ${completion} DEPENDS jetson-xfer
    COMMAND jetson-xfer --write-manual ${page} ${completion})
  add_custom_target(manual ALL DEPENDS ${page} ${completion})
  add_dependencies(program manual)
  install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${completion} DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_VENDOR jetson-xfer)
set(CPACK_PACKAGE_CONTACT "The jetson-xfer project" CACHE STRING "Who maintains the packages")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "finds why CUDA frames are slow or come back corrupt")
set(CPACK_PACKAGE_DESCRIPTION "Shows where each frame of an unmodified CUDA program goes, catches its races
with the GPU and between streams, and ranks the ways to get a result to the
CPU. Written for NVIDIA Jetson boards.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES OFF) # the tests' programs need their source lines

# A build runs only with a driver of its own CUDA or a later one, so the name says which that is.
if(JX_HAS_CUDA)
  set(flavour cuda${CUDAToolkit_VERSION_MAJOR}.${CUDAToolkit_VERSION_MINOR})
else()
  set(flavour nocuda)
endif()
set(CPACK_PACKAGE_FILE_NAME jetson-xfer-${PROJECT_VERSION}-${flavour}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_DEBIAN_PACKAGE_VERSION ${PROJECT_VERSION}+${flavour})
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE arm64)
endif()
# By hand, since dpkg-shlibdeps would want a package for the libcudart of one test's program.
execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE libc ERROR_QUIET)
string(REGEX MATCH "[0-9]+\\.[0-9]+" libc "${libc} 2.27")
string(REGEX MATCH "^[0-9]+" gcc "${CMAKE_CXX_COMPILER_VERSION}")
# Ubuntu 24.04, with glibc 2.39, renamed elfutils' packages. They still provide their old names.
set(elfutils "libdw1, libelf1")
if(libc VERSION_GREATER_EQUAL 2.39)
  set(elfutils "libdw1t64, libelf1t64")
endif()
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= ${libc}), libstdc++6, zlib1g, ${elfutils}")
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  string(REPLACE "++6" "++6 (>= ${gcc})" CPACK_DEBIAN_PACKAGE_DEPENDS "${CPACK_DEBIAN_PACKAGE_DEPENDS}")
endif()
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3, python3-jsonschema")
include(CPack)
