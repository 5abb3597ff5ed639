include(Libclang)

# The tests link these objects to a stand-in for the GPU.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(gridlens_worker OBJECT ${sources})
target_link_libraries(gridlens_worker PUBLIC gridlens_core gridlens::cuda gridlens::libclang)
target_compile_options(gridlens_worker PRIVATE -O1)
gridlens_unity(gridlens_worker)

add_executable(gridlens-worker)
target_link_libraries(gridlens-worker PRIVATE gridlens_worker)
