add_library(image_bridge MODULE bridge.cpp)
target_link_libraries(image_bridge PRIVATE qkern::qkern)
set_target_properties(image_bridge PROPERTIES PREFIX "" SUFFIX .so)
