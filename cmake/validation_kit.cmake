# Installs what scripts/validate-board needs into the libraries' folder, which then looks to the
# tests like both a build folder and a checkout.
set(kit ${CMAKE_INSTALL_LIBDIR}/jetson-xfer)
install(DIRECTORY tests/gpu tests/support tests/programs DESTINATION ${kit}/tests
  FILES_MATCHING REGEX "\\.(py|json|txt)$|/programs/" PATTERN __pycache__ EXCLUDE
  PATTERN CMakeLists.txt EXCLUDE)
install(DIRECTORY tests/commands/scenario/v1 DESTINATION ${kit}/tests/commands/scenario)
install(FILES tests/run.py DESTINATION ${kit}/tests)
install(FILES docs/report.schema.json DESTINATION ${kit}/docs)
install(DIRECTORY scripts/scenarios DESTINATION ${kit}/scripts)
install(PROGRAMS scripts/validate-board scripts/validate_board.py DESTINATION ${kit}/scripts)

if(JX_HAS_CUDA)
  get_directory_property(programs DIRECTORY tests/programs BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS programs ITEMS gpu-tests)
    get_target_property(type ${target} TYPE)
    if(type MATCHES "EXECUTABLE|SHARED_LIBRARY|MODULE_LIBRARY")
      set_target_properties(${target} PROPERTIES
        INSTALL_RPATH "$ORIGIN;/usr/local/cuda/lib64" INSTALL_RPATH_USE_LINK_PATH ON)
      install(TARGETS ${target} DESTINATION ${kit})
    endif()
  endforeach()
endif()

# Both links are relative, so the installation can be moved.
function(jx_install_link name folder target)
  file(RELATIVE_PATH relative /${folder} /${target})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated/links)
  file(CREATE_LINK ${relative} ${PROJECT_BINARY_DIR}/generated/links/${name} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/generated/links/${name} DESTINATION ${folder})
endfunction()
jx_install_link(jetson-xfer ${kit} ${CMAKE_INSTALL_BINDIR}/jetson-xfer)
jx_install_link(jetson-xfer-validate-board ${CMAKE_INSTALL_BINDIR} ${kit}/scripts/validate-board)
