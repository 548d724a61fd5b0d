add_executable(check_cost check_cost.c)
target_link_libraries(check_cost PRIVATE sandbox)
target_compile_definitions(check_cost PRIVATE ${test_paths} NVCC="${CUDAGRADE_NVCC}")
set_target_properties(check_cost PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
