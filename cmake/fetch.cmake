include(FetchContent)

# Fetches one commit of a repository, with none of its history, and sets <name>_SOURCE_DIR. CMake's
# own GIT_SHALLOW cannot take a commit. Further arguments go to FetchContent_Declare.
function(jx_fetch name url commit)
  message(STATUS "Fetching ${name} from ${url}")
  FetchContent_Declare(${name} ${ARGN}
    DOWNLOAD_COMMAND git init -q <SOURCE_DIR>
    COMMAND git -C <SOURCE_DIR> fetch -q --depth 1 ${url} ${commit}
    COMMAND git -C <SOURCE_DIR> checkout -q ${commit})
  FetchContent_MakeAvailable(${name})
  set(${name}_SOURCE_DIR ${${name}_SOURCE_DIR} PARENT_SCOPE)
endfunction()
