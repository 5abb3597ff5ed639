find_package(CLI11 REQUIRED)

# The window's program reads the same options.
add_library(gridlens_options STATIC options.cpp terminal.cpp)
target_link_libraries(gridlens_options PUBLIC gridlens_core PRIVATE CLI11::CLI11)
# The parser runs once, and optimising its templates would take longer than the rest of this program.
set_source_files_properties(options.cpp PROPERTIES COMPILE_OPTIONS -O0)

file(GLOB commands CONFIGURE_DEPENDS *_command.cpp)
add_executable(gridlens main.cpp ${commands})
target_link_libraries(gridlens PRIVATE gridlens_options)
if(TARGET gridlens-worker)
  add_dependencies(gridlens gridlens-worker)
endif()
