# The data goes under share/, and not lib/, because submissions may read the system's libraries.
set(data share/cudagrade)

install(TARGETS cudagrade RUNTIME DESTINATION bin)
install(TARGETS shim trim-headers ARCHIVE DESTINATION ${data}/shim RUNTIME DESTINATION ${data}/shim)
if(TARGET web-server)
  install(TARGETS web-server RUNTIME DESTINATION ${data}/shim)
endif()
install(FILES ${CUDAGRADE_DATA}/shim/prelude.h DESTINATION ${data}/shim)
# The source comes too, since `pack` hands it to Gradescope and to students.
install(DIRECTORY ../docs ../docs/findings ../exercises ../grader ../harness ../notebooks ../schemas ../template
        DESTINATION ${data})
install(FILES ../assignments.json ../CMakeLists.txt ../CONTRIBUTING.md ../LICENSE ../README.md DESTINATION ${data})
install(PROGRAMS ../quickstart DESTINATION ${data})
install(FILES ../LICENSE DESTINATION share/doc/cudagrade RENAME copyright)
# wheel/backend.py says why.
if(SKBUILD)
  install(CODE "file(GLOB programs \${CMAKE_INSTALL_PREFIX}/bin/* \${CMAKE_INSTALL_PREFIX}/${data}/shim/web-server)
                execute_process(COMMAND patchelf --replace-needed libglib-2.0.so.0 libglib-bundled.so \${programs}
                                COMMAND_ERROR_IS_FATAL ANY)")
endif()
# The licences of the libraries in a wheel.
if(CUDAGRADE_NOTICES)
  install(DIRECTORY ${CUDAGRADE_NOTICES} DESTINATION share/doc/cudagrade)
endif()
# Students may share the machine, so the solutions come only on request.
install(DIRECTORY ../reference DESTINATION ${data} COMPONENT solutions EXCLUDE_FROM_ALL)

add_custom_command(OUTPUT cudagrade.1 DEPENDS cudagrade write-man-page
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/write-man-page $<TARGET_FILE:cudagrade> > cudagrade.1)
add_custom_target(man-page ALL DEPENDS cudagrade.1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/cudagrade.1 DESTINATION share/man/man1)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME cudagrade)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/open-to-all.cmake
                            ${CMAKE_CURRENT_SOURCE_DIR}/find-dependencies.cmake)
set(CPACK_PACKAGE_CONTACT "The cudagrade authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "autograder for beginners' CUDA exercises")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "It needs nvcc from CUDA 12 or 13, but no GPU.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION education)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++, binutils")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS python3-openpyxl)
if("cublas" IN_LIST CUDAGRADE_LIBRARIES)
  string(APPEND CPACK_DEBIAN_PACKAGE_RECOMMENDS ", libopenblas0-serial | libopenblas0")
endif()
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/postinst ${CMAKE_CURRENT_SOURCE_DIR}/prerm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
