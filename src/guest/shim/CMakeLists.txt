# It is preloaded into every process of the user's, so it needs only the C library. It has no
# destructors to run, so a cancelled thread unwinds straight through it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(jetson-xfer-shim SHARED ${sources})
# Before glibc 2.34 some of what it wraps is in libpthread, which must then be there to find.
target_link_libraries(jetson-xfer-shim PRIVATE jx_settings ${CMAKE_DL_LIBS}
  -Wl,--no-as-needed,-lpthread,--as-needed)
target_compile_options(jetson-xfer-shim PRIVATE -fno-exceptions -fasynchronous-unwind-tables
  -fvisibility=hidden -fno-sanitize=all)
target_link_options(jetson-xfer-shim PRIVATE -fno-sanitize=all LINKER:--as-needed,-z,now,-z,nodelete
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(jetson-xfer-shim PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(jetson-xfer jetson-xfer-shim)
install(TARGETS jetson-xfer-shim LIBRARY DESTINATION ${inject_folder})
