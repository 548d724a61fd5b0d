file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/grader/(commands|commands/doctor|web)/[^/]+$")
add_library(grader STATIC ${sources})
embed_assets(grader "*/assets/*.py;*/*/assets/*")
target_link_libraries(grader PUBLIC harness PkgConfig::ARCHIVE PkgConfig::CJSON ${CMAKE_DL_LIBS})
target_compile_definitions(grader PUBLIC CUDAGRADE_VERSION="${PROJECT_VERSION}")

add_subdirectory(commands/doctor)

file(GLOB commands CONFIGURE_DEPENDS commands/*.c)
add_executable(cudagrade ${commands})
target_link_libraries(cudagrade PRIVATE doctor grader)
set_target_properties(cudagrade PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_subdirectory(web)
