# Defines qkern::xsimd from an xsimd of 8.1 or later: the project's own, an installed one, or else a pinned download.
# Both the source tree and the installed package use this file.
if(TARGET qkern::xsimd)
  return()
endif()

set(QKERN_XSIMD_URL "https://github.com/xtensor-stack/xsimd/archive/refs/tags/14.0.0.tar.gz"
    CACHE STRING "The xsimd archive to fetch when none is installed")
set(QKERN_XSIMD_SHA256 "17de0236954955c10c09d6938d4c5f3a3b92d31be5dadd1d5d09fc1b15490dce"
    CACHE STRING "The SHA-256 of that archive")
mark_as_advanced(QKERN_XSIMD_URL QKERN_XSIMD_SHA256)

if(NOT TARGET xsimd)
  find_package(xsimd CONFIG QUIET) # With no version, since xsimd's package rejects any other major one.
endif()

# The include folders of an imported target count as SYSTEM, which keeps xsimd's warnings out of users' builds.
add_library(qkern::xsimd INTERFACE IMPORTED)
if(TARGET xsimd AND NOT (xsimd_VERSION AND xsimd_VERSION VERSION_LESS 8.1))
  # Not linked, since Debian's xsimd target also asks for a library, xtl, that does not exist.
  get_target_property(qkern_xsimd_folders xsimd INTERFACE_INCLUDE_DIRECTORIES)
  target_include_directories(qkern::xsimd INTERFACE ${qkern_xsimd_folders})
else()
  message(STATUS "qkern: found no xsimd 8.1 or later, so fetching ${QKERN_XSIMD_URL}")
  include(FetchContent)
  # Only the headers are needed, so SOURCE_SUBDIR names a folder with no CMakeLists.txt.
  FetchContent_Declare(qkern_xsimd URL "${QKERN_XSIMD_URL}" URL_HASH SHA256=${QKERN_XSIMD_SHA256} SOURCE_SUBDIR include)
  FetchContent_MakeAvailable(qkern_xsimd)
  FetchContent_GetProperties(qkern_xsimd SOURCE_DIR qkern_xsimd_SOURCE_DIR)
  target_include_directories(qkern::xsimd INTERFACE "${qkern_xsimd_SOURCE_DIR}/include")
endif()
