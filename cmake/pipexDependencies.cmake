# What the library links, both in this build and in a program that finds the installed package.
find_package(Boost 1.81 REQUIRED)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(PIPEX_LIBRARIES REQUIRED IMPORTED_TARGET
                  libdw libelf libzstd liblzma minizip zlib libtraceevent re2 ncursesw RapidJSON)
if(NOT TARGET pipex::iberty)
  find_library(PIPEX_IBERTY_LIBRARY iberty REQUIRED)
  add_library(pipex::iberty UNKNOWN IMPORTED)
  set_target_properties(pipex::iberty PROPERTIES IMPORTED_LOCATION ${PIPEX_IBERTY_LIBRARY})
endif()
