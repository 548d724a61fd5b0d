cmake_minimum_required(VERSION 3.20)
project(cudagrade VERSION 0.2.0 LANGUAGES C)

option(CUDAGRADE_WERROR "Treat compiler warnings as errors" OFF)
option(CUDAGRADE_TESTS "Build the tests, which need Criterion" ON)
option(CUDAGRADE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(CUDAGRADE_FUZZ "Build the fuzz targets with libFuzzer, which needs clang" OFF)
set(CUDAGRADE_LIBRARIES "cublas;curand" CACHE STRING "Which of NVIDIA's libraries to model")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON) # the tests' fake driver is a shared library
add_compile_options(-Wall -Wextra $<$<BOOL:${CUDAGRADE_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE)
if(CUDAGRADE_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -UNDEBUG
                      $<$<BOOL:${CUDAGRADE_FUZZ}>:-fsanitize=fuzzer-no-link>)
  add_link_options(-fsanitize=address,undefined)
  add_compile_definitions(CUDAGRADE_SANITIZED)
endif()
include_directories(${PROJECT_SOURCE_DIR})

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0>=2.68)
pkg_check_modules(ARCHIVE REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET libcjson)
pkg_check_modules(DW REQUIRED IMPORTED_TARGET libdw libelf)
pkg_check_modules(MAGIC REQUIRED IMPORTED_TARGET libmagic>=5.40)
pkg_check_modules(SECCOMP REQUIRED IMPORTED_TARGET libseccomp)

find_program(CUDAGRADE_NVCC nvcc PATHS /usr/local/cuda/bin ${PROJECT_SOURCE_DIR}/.toolkit/bin)
if(NOT CUDAGRADE_NVCC)
  message(FATAL_ERROR "Cannot find nvcc. ./quickstart installs it; or pass -DCUDAGRADE_NVCC=PATH.")
endif()
# nvcc may be a wrapper script; its dry run tells where the toolkit is.
execute_process(COMMAND ${CUDAGRADE_NVCC} --dryrun -c any.cu ERROR_VARIABLE nvcc_plan)
string(REGEX MATCH "_HERE_=([^\n]+)" nvcc_plan "${nvcc_plan}")
find_library(CUDART_STATIC cudart_static HINTS ${CMAKE_MATCH_1}/..
             PATH_SUFFIXES lib64 lib targets/x86_64-linux/lib REQUIRED)

# The program finds its data here, beside itself.
set(CUDAGRADE_DATA ${PROJECT_BINARY_DIR}/data)
file(MAKE_DIRECTORY ${CUDAGRADE_DATA})
foreach(path assignments.json exercises template docs/findings)
  get_filename_component(name ${path} NAME)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${path} ${CUDAGRADE_DATA}/${name} SYMBOLIC)
endforeach()

add_subdirectory(harness)
add_subdirectory(grader)

# cudagrade compiles an oracle when it needs it. This only holds ours to the project's warnings.
file(GLOB oracles CONFIGURE_DEPENDS exercises/*/oracle.c template/exercises/*/oracle.c
     tests/*/exercises/*/oracle.c)
if(oracles) # a pack of programs has none
  add_library(oracles OBJECT ${oracles})
  target_include_directories(oracles PRIVATE exercises)
endif()

if(EXISTS ${PROJECT_SOURCE_DIR}/packaging)
  add_subdirectory(packaging)
endif()

# A copy for students has no tests, because they hold solutions.
if(CUDAGRADE_TESTS AND EXISTS ${PROJECT_SOURCE_DIR}/tests)
  pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)
  enable_testing()
  add_subdirectory(tests)
endif()
