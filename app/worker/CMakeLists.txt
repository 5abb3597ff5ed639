# The tests link these objects to a stand-in for the GPU.
add_library(gridlens_worker OBJECT main.cpp compiler.cpp device.cpp gpus.cpp occupancy.cpp)
target_link_libraries(gridlens_worker PUBLIC gridlens_core gridlens::cuda)

add_executable(gridlens-worker)
target_link_libraries(gridlens-worker PRIVATE gridlens_worker)
