add_library(findings STATIC findings/cores.c findings/error.c findings/findings.c findings/location.c findings/progress.c)
target_link_libraries(findings PUBLIC PkgConfig::GLIB Threads::Threads)

foreach(library ${CUDAGRADE_LIBRARIES})
  if(NOT library MATCHES "^(cublas|curand)$")
    message(FATAL_ERROR "CUDAGRADE_LIBRARIES may list cublas and curand, but not ${library}.")
  endif()
  string(TOUPPER CUDAGRADE_${library} definition)
  list(APPEND library_definitions ${definition})
  list(APPEND library_sources runtime/libraries/${library}/*.c)
endforeach()
set_property(SOURCE runtime/libraries/library_calls.c PROPERTY COMPILE_DEFINITIONS ${library_definitions})

add_subdirectory(device)
add_subdirectory(shim)

file(GLOB sources CONFIGURE_DEPENDS sandbox/*.c)
add_library(sandbox STATIC ${sources})
target_link_libraries(sandbox PUBLIC findings PRIVATE PkgConfig::SECCOMP)

file(GLOB sources CONFIGURE_DEPENDS build/*.c gpu/*.c gpu/guard/*.c native/*.c runtime/*.c runtime/graphs/*.c
     runtime/libraries/*.c ${library_sources})
add_library(harness STATIC ${sources})
include(assets.cmake)
embed_assets(harness "build/assets/*;gpu/assets/*")
target_link_libraries(harness PUBLIC device findings sandbox ${CMAKE_DL_LIBS} PRIVATE PkgConfig::DW PkgConfig::MAGIC PkgConfig::SECCOMP)
# A wheel is built with an nvcc in a temporary folder, where anyone might later put another.
set_property(SOURCE build/toolchain.c PROPERTY COMPILE_DEFINITIONS
             "CONFIGURED_NVCC=\"$<IF:$<BOOL:${SKBUILD}>,nvcc,${CUDAGRADE_NVCC}>\"")

# It runs in the sandbox, so it takes none of the project's libraries.
file(GLOB sources CONFIGURE_DEPENDS build/trim/*.c)
add_executable(trim-headers ${sources})
target_compile_options(trim-headers PRIVATE -O2 -fno-sanitize=all)
target_link_options(trim-headers PRIVATE -fno-sanitize=all)
set_target_properties(trim-headers PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CUDAGRADE_DATA}/shim)
add_dependencies(harness shim trim-headers)
