set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_EXE_LINKER_FLAGS_INIT -static)

# xsimd is headers only, so the host's package serves any target.
file(GLOB host_xsimd /usr/lib/*/cmake/xsimd)
list(APPEND CMAKE_PREFIX_PATH ${host_xsimd})
