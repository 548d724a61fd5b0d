add_test(NAME slurm COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/one-node $<TARGET_FILE:cudagrade>)
set_tests_properties(slurm PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
