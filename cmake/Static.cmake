# The settings of a binary that needs no other file. They must precede the search for libraries.
set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
set(PKG_CONFIG_ARGN --static)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-ffunction-sections -fdata-sections)
# glibc warns of each function that would load a library at run time, such as getpwuid.
add_link_options(-static-pie LINKER:--gc-sections $<$<BOOL:${PIPEX_WERROR}>:LINKER:--fatal-warnings>)
