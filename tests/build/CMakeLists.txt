add_library(build_comparison STATIC comparison.c)
target_link_libraries(build_comparison PUBLIC harness)
target_compile_definitions(build_comparison PUBLIC SHIM_FOLDER="${CUDAGRADE_DATA}/shim")

add_executable(compare_builds compare_builds.c)
target_link_libraries(compare_builds PRIVATE build_comparison)
set_target_properties(compare_builds PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

file(GLOB sources CONFIGURE_DEPENDS test_*.c)
add_executable(build_tests ${sources})
target_link_libraries(build_tests PRIVATE build_comparison test_support PkgConfig::SECCOMP)
target_compile_definitions(build_tests PRIVATE FAKE_DRIVER_DIR="${PROJECT_BINARY_DIR}/fake-driver")
add_dependencies(build_tests fake_driver prepared)
add_test(NAME build COMMAND build_tests)
