# Armv7 and Neon with Debian's cross compiler, run under qemu.
set(CMAKE_SYSTEM_PROCESSOR arm)
set(CMAKE_CXX_COMPILER arm-linux-gnueabihf-g++)
set(CMAKE_CXX_FLAGS_INIT -mfpu=neon)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-arm -cpu cortex-a9)
include(${CMAKE_CURRENT_LIST_DIR}/debian-cross.cmake)
