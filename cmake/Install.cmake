# The man page and the completions are made from the commands' own flags, so they cannot go stale.
add_executable(pipex_describe packaging/describe.cpp)
target_link_libraries(pipex_describe PRIVATE pipex_cli)
set(described ${PROJECT_BINARY_DIR}/described)
add_custom_command(OUTPUT ${described}/pipex.1 ${described}/pipex ${described}/_pipex
                   COMMAND ${CMAKE_COMMAND} -E make_directory ${described}
                   COMMAND pipex_describe ${described}
                   DEPENDS pipex_describe)
add_custom_target(pipex_manual ALL DEPENDS ${described}/pipex.1)

install(TARGETS pipex)
install(FILES ${described}/pipex.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${described}/pipex DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${described}/_pipex DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
install(FILES LICENSE README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})

include(CMakePackageConfigHelpers)
set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/pipex)
write_basic_package_version_file(pipexConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(TARGETS pipex_library EXPORT pipexTargets)
install(EXPORT pipexTargets NAMESPACE pipex:: DESTINATION ${package_directory})
install(FILES cmake/pipexConfig.cmake cmake/pipexDependencies.cmake
              ${PROJECT_BINARY_DIR}/pipexConfigVersion.cmake DESTINATION ${package_directory})
install(DIRECTORY packaging/include/pipex DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

set(CPACK_PACKAGE_CONTACT "pipex maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "linux-perf, libdebuginfod1, libcurl4")
include(CPack)
