add_executable(generate_kernels generate.c expressions.c)
target_link_libraries(generate_kernels PRIVATE findings)
