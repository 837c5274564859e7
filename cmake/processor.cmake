# qkern::processor, where the headers of nlohmann_json 3.9 or later are installed.
find_package(nlohmann_json 3.9 CONFIG QUIET)
if(nlohmann_json_FOUND)
  add_library(qkern_processor INTERFACE ${qkern_imported}) # The installed package uses this file too.
  add_library(qkern::processor ALIAS qkern_processor)
  target_link_libraries(qkern_processor INTERFACE qkern::qkern nlohmann_json::nlohmann_json)
endif()
