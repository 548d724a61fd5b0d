# With CUDAGRADE_FUZZ these are libFuzzer programs. Otherwise they only replay the files in cases/.
# Each folder there has a target of its name.
file(GLOB targets CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/cases cases/*)
add_custom_target(fuzzers)
foreach(target ${targets})
  add_executable(fuzz_${target} ${target}.c)
  add_dependencies(fuzzers fuzz_${target})
  target_link_libraries(fuzz_${target} PRIVATE grader)
  target_compile_definitions(fuzz_${target} PRIVATE ${test_paths} SHIM_FOLDER="${CUDAGRADE_DATA}/shim")
  if(CUDAGRADE_FUZZ)
    target_link_options(fuzz_${target} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(fuzz_${target} PRIVATE replay.c)
  endif()
  file(GLOB cases CONFIGURE_DEPENDS cases/${target}/*)
  add_test(NAME fuzz-${target} COMMAND fuzz_${target} ${cases})
endforeach()

foreach(function descriptors_send recv sandbox_await sandbox_await_end sandbox_await_sleep sandbox_begin_service sandbox_end_service
        sandbox_free sandbox_print sandbox_start sandbox_stop)
  target_link_options(fuzz_shim PRIVATE LINKER:--wrap=${function})
endforeach()

target_link_options(fuzz_sheet PRIVATE LINKER:--wrap=g_spawn_sync)
target_sources(fuzz_request PRIVATE ${PROJECT_SOURCE_DIR}/grader/web/gate.c)
