# WebAssembly SIMD with Debian's clang and WASI libraries, run under node.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR wasm32)
set(CMAKE_CXX_COMPILER clang++-19)
set(CMAKE_CXX_COMPILER_TARGET wasm32-wasi)
set(CMAKE_CROSSCOMPILING_EMULATOR node --no-warnings ${CMAKE_CURRENT_LIST_DIR}/wasi/run.mjs)
set(CMAKE_EXE_LINKER_FLAGS_INIT "-Wl,--stack-first,-z,stack-size=1048576 \"${CMAKE_CURRENT_LIST_DIR}/wasi/throw.cpp\"")

# The host's header-only libraries serve any target, as long as its C library's headers come last.
set(CMAKE_CXX_FLAGS_INIT "-msimd128 -idirafter /usr/include")
list(APPEND CMAKE_SYSTEM_PREFIX_PATH /usr)
