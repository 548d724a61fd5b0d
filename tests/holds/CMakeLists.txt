file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(holds_tests ${sources})
target_link_libraries(holds_tests PRIVATE test_support PkgConfig::SECCOMP)
target_compile_options(holds_tests PRIVATE -Wno-missing-field-initializers) # a case states only what it needs
add_dependencies(holds_tests prepared)
add_test(NAME holds COMMAND holds_tests)

# Each test as each user in each configuration of the sandbox, and the costly cases.
add_test(NAME holds-in-full COMMAND holds_tests)
set_tests_properties(holds-in-full PROPERTIES ENVIRONMENT HOLDS_IN_FULL=1 LABELS slow TIMEOUT 7200)
