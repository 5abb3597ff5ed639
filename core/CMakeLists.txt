find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PNG REQUIRED)
find_package(hwy REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)

# dtl 1.20 declares a setter const, which newer compilers reject, so its headers are copied with that word left out.
find_path(DTL_FOLDER dtl.hpp PATH_SUFFIXES dtl REQUIRED)
file(COPY ${DTL_FOLDER} DESTINATION mended PATTERN Diff.hpp EXCLUDE)
file(READ ${DTL_FOLDER}/Diff.hpp header)
string(REPLACE "enableTrivial () const" "enableTrivial ()" header "${header}")
file(GENERATE OUTPUT mended/dtl/Diff.hpp CONTENT "${header}")

# A folder may use only those before it in this list.
set(layers base platform ptx model engine compiler directives languages queries device advice scenes report session)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(gridlens_core STATIC ${sources})
target_link_libraries(gridlens_core PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads PNG::PNG hwy::hwy)
target_link_libraries(gridlens_core PRIVATE ICU::uc)

file(GLOB_RECURSE embedded CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/* ${PROJECT_SOURCE_DIR}/resources/headers/*
     ${PROJECT_SOURCE_DIR}/resources/icons/*
     ${PROJECT_SOURCE_DIR}/resources/ptx/* ${PROJECT_SOURCE_DIR}/resources/python/*.py)
gridlens_embed(gridlens_core ${embedded})

file(GLOB_RECURSE checks engine/checks/*.cpp)
file(GLOB_RECURSE executor engine/cpu/*.cpp)
# SSSE3 without SSE4 is too old to be worth another copy of the vector code.
set_property(SOURCE ${checks} ${executor} APPEND PROPERTY COMPILE_DEFINITIONS HWY_DISABLED_TARGETS=HWY_SSSE3)
# At -O2, GCC vectorises only loops whose length it knows.
set_property(SOURCE ${checks} APPEND PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
# Registers and device memory are untyped.
set_property(SOURCE ${executor} APPEND PROPERTY COMPILE_OPTIONS -fno-strict-aliasing)
set_source_files_properties(languages/program/nvcc.cpp PROPERTIES COMPILE_DEFINITIONS
  GRIDLENS_CUDA_INCLUDE="${GRIDLENS_CUDA_INCLUDE}")
set_source_files_properties(advice/fix/diff.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_OPTIONS "-isystem;${CMAKE_CURRENT_BINARY_DIR}/mended")
