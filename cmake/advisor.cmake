# qkern::advisor, where the headers of FlatBuffers and nlohmann_json are installed: 2.0.8 and 3.9, or later.
# FlatBuffers' package is not asked for, since its name varies, and Debian's needs the schema compiler too.
find_path(QKERN_FLATBUFFERS_DIR flatbuffers/verifier.h)
find_package(nlohmann_json 3.9 CONFIG QUIET)
if(QKERN_FLATBUFFERS_DIR AND nlohmann_json_FOUND)
  add_library(qkern_advisor INTERFACE ${qkern_imported}) # The installed package uses this file too.
  add_library(qkern::advisor ALIAS qkern_advisor)
  target_include_directories(qkern_advisor SYSTEM INTERFACE $<BUILD_INTERFACE:${QKERN_FLATBUFFERS_DIR}>)
  target_link_libraries(qkern_advisor INTERFACE qkern::qkern nlohmann_json::nlohmann_json)
endif()
