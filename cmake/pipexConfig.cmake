include(${CMAKE_CURRENT_LIST_DIR}/pipexDependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/pipexTargets.cmake)
