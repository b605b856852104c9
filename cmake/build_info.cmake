# Run at every build. Rewrites OUTPUT only when the version or the commit has changed.
set(commit "")
if(EXISTS ${SOURCE}/.git)
  execute_process(COMMAND git describe --always --dirty --abbrev=12 --exclude=*
    WORKING_DIRECTORY ${SOURCE} OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
file(WRITE ${OUTPUT}.new "#define JX_VERSION \"${VERSION}\"\n#define JX_COMMIT \"${commit}\"\n")
configure_file(${OUTPUT}.new ${OUTPUT} COPYONLY)
