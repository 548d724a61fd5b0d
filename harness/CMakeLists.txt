add_library(findings STATIC findings/findings.c)
target_link_libraries(findings PUBLIC PkgConfig::GLIB)

add_subdirectory(device)
add_subdirectory(shim)

add_library(gpu_driver STATIC gpu/driver.c gpu/health.c)
target_link_libraries(gpu_driver PUBLIC PkgConfig::GLIB ${CMAKE_DL_LIBS})

add_library(sandbox STATIC sandbox/confine.c sandbox/descriptors.c
            sandbox/landlock.c sandbox/mounts.c sandbox/sandbox.c
            sandbox/scratch.c sandbox/system_calls.c sandbox/usage.c)
target_link_libraries(sandbox PUBLIC PkgConfig::GLIB PRIVATE PkgConfig::SECCOMP)

file(GLOB sources CONFIGURE_DEPENDS build/*.c native/*.c runtime/*.c)
add_library(harness STATIC ${sources} gpu/execution.c gpu/gpu.c gpu/pool.c gpu/wire.c)
target_link_libraries(harness PUBLIC device findings gpu_driver sandbox)
set_property(SOURCE build/toolchain.c PROPERTY COMPILE_DEFINITIONS "CONFIGURED_NVCC=\"${CUDAGRADE_NVCC}\"")

# It runs in the sandbox, so it takes none of the project's libraries.
file(GLOB sources CONFIGURE_DEPENDS build/trim/*.c)
add_executable(trim-headers ${sources})
target_compile_options(trim-headers PRIVATE -O2 -fno-sanitize=all)
target_link_options(trim-headers PRIVATE -fno-sanitize=all)
set_target_properties(trim-headers PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CUDAGRADE_DATA}/shim)
add_dependencies(harness shim trim-headers)
