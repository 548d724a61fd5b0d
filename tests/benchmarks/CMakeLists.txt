add_executable(check_cost check_cost.c)
target_link_libraries(check_cost PRIVATE sandbox)
target_compile_definitions(check_cost PRIVATE ${test_paths} NVCC="${CUDAGRADE_NVCC}")
set_target_properties(check_cost PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# Oclgrind is run as a program, so nothing of OpenCL is needed to build this.
add_custom_command(OUTPUT kernels.ptx DEPENDS kernels.cu
  COMMAND ${CUDAGRADE_NVCC} -arch=compute_75 -G -ptx ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu -o kernels.ptx)
add_executable(interpreter_cost interpreter_cost.c kernels.ptx)
target_link_libraries(interpreter_cost PRIVATE harness)
target_compile_definitions(interpreter_cost PRIVATE
  KERNELS_PTX="${CMAKE_CURRENT_BINARY_DIR}/kernels.ptx" KERNELS_CL="${CMAKE_CURRENT_SOURCE_DIR}/kernels.cl")
set_target_properties(interpreter_cost PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
