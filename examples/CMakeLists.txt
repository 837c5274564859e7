foreach(example IN ITEMS faulty_kernels custom_codec)
  add_executable(${example} testing/${example}.cpp)
  target_link_libraries(${example} PRIVATE qkern::compiled)
endforeach()

add_executable(decode_detections decode_detections/main.cpp)
target_link_libraries(decode_detections PRIVATE qkern::compiled)

find_package(CLI11 CONFIG QUIET)
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(VIPS QUIET IMPORTED_TARGET vips-cpp>=8.12)
endif()
qkern_require(CLI11_FOUND CLI11)
find_package(nlohmann_json 3.9 CONFIG QUIET)
qkern_require(nlohmann_json_FOUND nlohmann_json)
qkern_require(VIPS_FOUND "libvips 8.12 or later, and pkg-config")

add_library(prepare_image_objects OBJECT prepare_image/main.cpp prepare_image/image.cpp prepare_image/like.cpp
                                         prepare_image/npy.cpp prepare_image/options.cpp)
target_link_libraries(prepare_image_objects PUBLIC qkern::compiled qkern::processor CLI11::CLI11 PkgConfig::VIPS)
qkern_add_with_and_without_opencl(prepare_image prepare_image_objects)
