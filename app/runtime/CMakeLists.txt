# Whole programs link to this in place of NVIDIA's CUDA Runtime. It stands beside gridlens, where that looks for it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(gridlens-runtime SHARED ${sources})
target_include_directories(gridlens-runtime SYSTEM PRIVATE ${GRIDLENS_CUDA_INCLUDE})
set_target_properties(gridlens-runtime PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
# Users' programs are built without sanitizers.
target_compile_options(gridlens-runtime PRIVATE -fno-sanitize=all)
target_link_options(gridlens-runtime PRIVATE -fno-sanitize=all)
# Whatever can compile a kernel can then host a program too.
add_dependencies(gridlens-worker gridlens-runtime)
