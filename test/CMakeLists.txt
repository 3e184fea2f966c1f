add_library(pipex_test_streams STATIC support/stream_builder.cpp support/simulated_runs.cpp
            fuzz/targets.cpp fuzz/binary_targets.cpp)
target_link_libraries(pipex_test_streams PUBLIC pipex_library fmt::fmt)

if(PIPEX_FUZZ)
  set(number 0)
  foreach(name records headers features kallsyms perf_maps elf dwarf cfi profiles)
    add_executable(fuzz_${name} fuzz/fuzzer.cpp)
    target_compile_definitions(fuzz_${name} PRIVATE PIPEX_FUZZ_TARGET=${number})
    target_link_libraries(fuzz_${name} PRIVATE pipex_test_streams)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    math(EXPR number "${number} + 1")
  endforeach()
  return()
endif()

find_package(Boost 1.81 REQUIRED COMPONENTS unit_test_framework)
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *_test.cpp)
# The first measures memory. The others are long, and repeat on more data what other suites run.
if(PIPEX_SANITIZE)
  list(FILTER test_sources EXCLUDE REGEX "/(load|exact_exports|jobs|pass)_test")
endif()
if(PIPEX_SANITIZE_THREADS)  # Only the suites that start threads are worth its time.
  list(FILTER test_sources INCLUDE REGEX
       "/(jobs|pass|api|worker_pool|spinning|work_ahead|ordered_text|preload|block_inflater|dso_cache|sample_chain|sample_batcher|sample_decoder|frame_classes|output|pipe_source|window_queue)_test")
endif()
add_executable(pipex_tests main.cpp support/example.cpp support/random_history.cpp support/workspace.cpp
               support/judging.cpp support/large_stream.cpp support/switches.cpp
               ${test_sources})
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(CMAKE_UNITY_BUILD_BATCH_SIZE GREATER 0)  # Without optimisation, most of the time goes to headers.
  math(EXPR batch_size "${CMAKE_UNITY_BUILD_BATCH_SIZE} * 2")
  set_target_properties(pipex_tests PROPERTIES UNITY_BUILD_BATCH_SIZE ${batch_size})
endif()
# Checking the suites' own arithmetic would double their build.
target_compile_options(pipex_tests PRIVATE -O0 $<$<BOOL:${PIPEX_SANITIZE}>:-fno-sanitize=undefined>)
target_compile_definitions(pipex_tests PRIVATE PIPEX_BINARY_DIR="${PROJECT_BINARY_DIR}"
                           PIPEX_SUPPORT_DIR="${CMAKE_CURRENT_SOURCE_DIR}/support"
                           PIPEX_SHIM_DIR="${CMAKE_CURRENT_BINARY_DIR}/shim")
target_link_libraries(pipex_tests PRIVATE pipex_test_streams pipex_cli Boost::unit_test_framework)
add_dependencies(pipex_tests pipex)

# The suites run pipex through a shim that logs each command line, and `flag_coverage` then looks
# for flags that are in none.
configure_file(support/pipex_shim.sh.in shim/pipex @ONLY)
set(calls ${CMAKE_CURRENT_BINARY_DIR}/calls)
add_test(NAME empty_call_log COMMAND sh -c [[rm -rf "$0" && mkdir "$0"]] ${calls})

set_tests_properties(empty_call_log PROPERTIES FIXTURES_SETUP empty_log)
if(NOT PIPEX_SANITIZE AND NOT PIPEX_SANITIZE_THREADS)
  target_sources(pipex_tests PRIVATE cli/flag_coverage.cpp)
  add_test(NAME flag_coverage COMMAND pipex_tests --run_test=flag_coverage)
  set_tests_properties(flag_coverage PROPERTIES ENVIRONMENT PIPEX_TEST_CALLS=${calls}
                       FIXTURES_REQUIRED full_log)
endif()

# Each file holds the suite of its own name.
foreach(source ${test_sources})
  get_filename_component(suite ${source} NAME_WE)
  add_test(NAME ${suite} COMMAND pipex_tests --run_test=${suite})
  set_tests_properties(${suite} PROPERTIES ENVIRONMENT PIPEX_TEST_CALLS=${calls}
                       FIXTURES_REQUIRED empty_log FIXTURES_SETUP full_log)
endforeach()

file(GLOB script_tests CONFIGURE_DEPENDS end_to_end/*_test.sh)
# They measure memory, and link other programs with the library.
if(NOT PIPEX_SANITIZE AND NOT PIPEX_SANITIZE_THREADS)
  foreach(script ${script_tests})
    get_filename_component(name ${script} NAME_WE)
    add_test(NAME ${name} COMMAND ${script} ${PROJECT_BINARY_DIR})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
  # The quick suite leaves these out. The longest goes first, and the others run beside it.
  set_tests_properties(load_test in_chromium_test in_firefox_test clickhouse_test flag_coverage
                       PROPERTIES LABELS long)
  set_tests_properties(load_test PROPERTIES COST 1000)
endif()

foreach(program synthesize simulate_gate)
  add_executable(pipex_${program} EXCLUDE_FROM_ALL ../bench/${program}.cpp)
  target_link_libraries(pipex_${program} PRIVATE pipex_test_streams)
  set_target_properties(pipex_${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
endforeach()
