find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PNG REQUIRED)
find_package(hwy REQUIRED)

# One library a folder. A folder may use only those before it in this list.
set(layers support launch ptx model experiment checks cpu gpu frontends run advice)
set(below fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
foreach(layer IN LISTS layers)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  add_library(gridlens_${layer} STATIC ${sources})
  target_link_libraries(gridlens_${layer} PUBLIC ${below})
  set(below gridlens_${layer})
endforeach()
add_library(gridlens_core ALIAS gridlens_advice)

file(GLOB_RECURSE embedded CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/* ${PROJECT_SOURCE_DIR}/resources/headers/*
     ${PROJECT_SOURCE_DIR}/resources/icons/*
     ${PROJECT_SOURCE_DIR}/resources/ptx/* ${PROJECT_SOURCE_DIR}/resources/python/*.py)
gridlens_embed(gridlens_support ${embedded})
target_link_libraries(gridlens_support PUBLIC PNG::PNG hwy::hwy)
# SSSE3 without SSE4 is too old to be worth another copy of the vector code.
target_compile_definitions(gridlens_checks PRIVATE HWY_DISABLED_TARGETS=HWY_SSSE3)
target_compile_definitions(gridlens_cpu PRIVATE HWY_DISABLED_TARGETS=HWY_SSSE3)
# At -O2, GCC vectorises only loops whose length it knows.
target_compile_options(gridlens_checks PRIVATE $<$<CONFIG:Release>:-O3>)
set_source_files_properties(frontends/program/nvcc.cpp PROPERTIES COMPILE_DEFINITIONS
  GRIDLENS_CUDA_INCLUDE="${GRIDLENS_CUDA_INCLUDE}")
# Registers and device memory are untyped.
target_compile_options(gridlens_cpu PRIVATE -fno-strict-aliasing)
# These wait for compilers and trial runs, so more optimisation would only slow the build.
target_compile_options(gridlens_frontends PRIVATE $<$<CONFIG:Release>:-O1>)
target_compile_options(gridlens_advice PRIVATE $<$<CONFIG:Release>:-O1>)
