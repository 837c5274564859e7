find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h)
qkern_require(DLPACK_INCLUDE_DIR DLPack)

# classify.py loads it.
add_library(litert_steps MODULE steps.cpp)
set_target_properties(litert_steps PROPERTIES PREFIX "" VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(litert_steps SYSTEM PRIVATE ${DLPACK_INCLUDE_DIR})
target_link_libraries(litert_steps PRIVATE qkern::qkern)
