# A script (cmake -P) that lays out, under ${staged_headers}, the headers that the install generates:
#   pipex/internal/...    the tree's own headers, which may change in any release
#   pipex/formats/... and so on: one forwarding header for each include path of release 0.1
file(REMOVE_RECURSE ${staged_headers})

function(stage_header path contents)
  file(WRITE ${staged_headers}/pipex/${path} "${contents}")
endfunction()

function(stage_internal_header path)
  file(READ ${PROJECT_SOURCE_DIR}/${path} contents)
  string(REPLACE "#include \"" "#include \"internal/" contents "${contents}")
  stage_header(internal/${path} "${contents}")
endfunction()

function(stage_forwarding_header line)
  string(REGEX MATCH "^([^:]+): *([^|]*)\\|(.*)$" matched "${line}")
  set(path ${CMAKE_MATCH_1})
  separate_arguments(current UNIX_COMMAND "${CMAKE_MATCH_2}")
  separate_arguments(brought_along UNIX_COMMAND "${CMAKE_MATCH_3}")
  list(TRANSFORM current PREPEND internal/)
  set(contents "// An include path of pipex 0.1. New programs include <pipex/pipex.h>.\n#pragma once\n\n")
  foreach(header ${brought_along} ${current})
    if(NOT header MATCHES "^<")
      set(header "\"${header}\"")
    endif()
    string(APPEND contents "#include ${header}\n")
  endforeach()
  stage_header(${path} "${contents}")
endfunction()

file(GLOB_RECURSE internal_headers RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/formats/*.h
     ${PROJECT_SOURCE_DIR}/pipeline/*.h ${PROJECT_SOURCE_DIR}/stages/*.h
     ${PROJECT_SOURCE_DIR}/packaging/compat/*.h)
list(FILTER internal_headers EXCLUDE REGEX "^stages/commands/")
foreach(header ${internal_headers})
  stage_internal_header(${header})
endforeach()

file(STRINGS ${PROJECT_SOURCE_DIR}/packaging/compat/headers.txt released_headers REGEX "^[a-z]")
foreach(line ${released_headers})
  stage_forwarding_header("${line}")
endforeach()
