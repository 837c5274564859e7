foreach(example IN ITEMS faulty_kernels custom_codec)
  add_executable(${example} testing/${example}.cpp)
  target_link_libraries(${example} PRIVATE qkern::qkern)
endforeach()

add_executable(decode_detections decode_detections/main.cpp)
target_link_libraries(decode_detections PRIVATE qkern::qkern)

find_package(CLI11 CONFIG QUIET)
find_path(MAGICK_INCLUDE_DIR Magick++.h PATH_SUFFIXES GraphicsMagick)
find_library(MAGICK_CXX_LIBRARY GraphicsMagick++)
find_library(MAGICK_LIBRARY GraphicsMagick)
qkern_require(CLI11_FOUND CLI11)
qkern_require(MAGICK_INCLUDE_DIR GraphicsMagick++)
qkern_require(MAGICK_CXX_LIBRARY GraphicsMagick++)

add_library(prepare_image_objects OBJECT prepare_image/main.cpp prepare_image/image.cpp prepare_image/npy.cpp
                                         prepare_image/options.cpp)
target_include_directories(prepare_image_objects SYSTEM PRIVATE ${MAGICK_INCLUDE_DIR})
target_link_libraries(prepare_image_objects PUBLIC qkern::qkern CLI11::CLI11 ${MAGICK_CXX_LIBRARY} ${MAGICK_LIBRARY})
qkern_add_with_and_without_opencl(prepare_image prepare_image/device.cpp prepare_image_objects)
