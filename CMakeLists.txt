cmake_minimum_required(VERSION 3.25)
project(pipex VERSION 0.1.0 DESCRIPTION "Streaming processor for Linux perf data" LANGUAGES CXX)

option(BUILD_TESTING "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(PIPEX_SANITIZE "Build with the address, leak and undefined-behaviour sanitizers" OFF)
option(PIPEX_SANITIZE_THREADS "Build with the thread sanitizer" OFF)
option(PIPEX_COVERAGE "Count the lines that run (needs clang)" OFF)
option(PIPEX_FUZZ "Build the fuzz targets (needs clang)" OFF)
option(PIPEX_STATIC "Link a program that needs no other file, and build nothing else" OFF)
option(PIPEX_WERROR "Treat compiler warnings as errors" OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)

include(GNUInstallDirs)
set(fmt_library fmt::fmt)
if(PIPEX_STATIC)
  include(cmake/Static.cmake)
  set(fmt_library fmt::fmt-header-only)  # Debian has no archive of it.
endif()
include(cmake/pipexDependencies.cmake)

add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion
                    -ffile-prefix-map=${PROJECT_SOURCE_DIR}/= $<$<BOOL:${PIPEX_WERROR}>:-Werror>)
# At -O3, g++ 12 finds faults in std::string and std::function that cannot happen.
add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-maybe-uninitialized>")
# The newest fmt leaves fmt::format out of <fmt/core.h>, which in older ones is the lighter header.
add_compile_definitions($<$<VERSION_GREATER_EQUAL:${fmt_VERSION},11>:FMT_DEPRECATED_HEAVY_CORE>)
if(PIPEX_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
  # The tests start pipex thousands of times, and relocating the sanitizers' tables doubles a start.
  add_compile_options(-fno-pie)
  add_link_options(-no-pie)
  set(clang_options -fsanitize-address-use-after-return=never
                    -fsanitize-ignorelist=${PROJECT_SOURCE_DIR}/cmake/not_sanitized.txt)
  add_compile_options("$<$<CXX_COMPILER_ID:Clang>:${clang_options}>")
endif()
if(PIPEX_SANITIZE_THREADS)
  # Asio has fences that the sanitizer does not see, which could only add to its reports.
  add_compile_options(-fsanitize=thread $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
  add_link_options(-fsanitize=thread)
endif()
if(PIPEX_SANITIZE OR PIPEX_SANITIZE_THREADS)
  add_compile_definitions(PIPEX_SANITIZED)  # Unlike g++, clang has no macro that says so.
endif()
if(PIPEX_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS formats/*.cpp pipeline/*.cpp stages/*.cpp
     packaging/api/*.cpp)
file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS cli/*.cpp)
list(FILTER command_sources EXCLUDE REGEX "main\\.cpp$")
if(PIPEX_STATIC)
  list(TRANSFORM library_sources REPLACE "/formats/debuginfod\\.cpp$" "/packaging/static/debuginfod.cpp")
endif()

include(cmake/Embed.cmake)
add_library(pipex_library STATIC ${library_sources} ${embedded_source})
set_target_properties(pipex_library PROPERTIES OUTPUT_NAME pipex EXPORT_NAME pipex)
add_library(pipex::pipex ALIAS pipex_library)  # For FetchContent and add_subdirectory.
target_compile_features(pipex_library PUBLIC cxx_std_20)
target_include_directories(pipex_library PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
                           $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/packaging/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(pipex_library
  PUBLIC Boost::headers Threads::Threads
  PRIVATE ${fmt_library} PkgConfig::PIPEX_LIBRARIES pipex::iberty ${CMAKE_DL_LIBS})

if(PIPEX_SANITIZE OR PIPEX_SANITIZE_THREADS)  # Unoptimised, each run would read kallsyms for a second.
  set_source_files_properties(formats/text/lines.cpp formats/text/symbol_lists.cpp
                              PROPERTIES COMPILE_OPTIONS -O2 SKIP_UNITY_BUILD_INCLUSION ON)
endif()

add_library(pipex_cli STATIC ${command_sources})
target_compile_definitions(pipex_cli PRIVATE PIPEX_VERSION="${PROJECT_VERSION}")
target_link_libraries(pipex_cli PUBLIC pipex_library ${fmt_library})

add_executable(pipex cli/main.cpp)
target_link_libraries(pipex PRIVATE pipex_cli)

if(PIPEX_COVERAGE)
  # Each process adds its counts to one of its program's files.
  set(counting -fprofile-instr-generate=${PROJECT_BINARY_DIR}/counts/%2m.profraw)
  foreach(target pipex_library pipex_cli)
    target_compile_options(${target} PRIVATE ${counting} -fcoverage-mapping -fprofile-update=atomic
                           -fprofile-list=${PROJECT_SOURCE_DIR}/cmake/not_counted.txt)
  endforeach()
  target_link_options(pipex_library PUBLIC ${counting})
endif()

if(PIPEX_STATIC)
  target_sources(pipex PRIVATE packaging/static/no_plugins.cpp)
  # The map says whose licences apply.
  target_link_options(pipex PRIVATE LINKER:--wrap=dlopen,-Map=pipex.map)
  install(TARGETS pipex)
  return()
endif()

include(cmake/Install.cmake)
if(PIPEX_SANITIZE OR PIPEX_SANITIZE_THREADS)  # No test of theirs reads the manual.
  set_target_properties(pipex_describe pipex_manual PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(test)
endif()
