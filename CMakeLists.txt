cmake_minimum_required(VERSION 3.22)
project(gridlens VERSION 0.1.0 LANGUAGES CXX)

option(GRIDLENS_GUI "Build the window (needs Qt 6)" ON)
option(GRIDLENS_TESTS "Build the tests and benchmarks" ON)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(CompilerSettings)
include(Cuda)
include(Embed)

add_subdirectory(core)
add_subdirectory(app)
include(Install)
include(Package)
if(GRIDLENS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
