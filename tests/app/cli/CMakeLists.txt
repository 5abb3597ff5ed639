find_package(Python3 REQUIRED COMPONENTS Interpreter)

foreach(name commands confinement docs faults grade_formats grading grading_host_code limits long_programs package programs python saved_files tables trace)
  add_test(NAME cli-${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(cli-${name} PROPERTIES ENVIRONMENT "GRIDLENS=$<TARGET_FILE:gridlens>;CMAKE=${CMAKE_COMMAND}")
endforeach()
set_tests_properties(cli-docs cli-faults cli-grading_host_code cli-python cli-saved_files PROPERTIES LABELS python)
