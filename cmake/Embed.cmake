# Compiles files into a target, so that the programs need no data folder. See core/base/embedded.hpp.
function(gridlens_embed target)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cpp)
  string(REPLACE ";" "|" files "${ARGN}")
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DFILES=${files} -DOUTPUT=${output}
            -P ${PROJECT_SOURCE_DIR}/cmake/WriteEmbedded.cmake
    DEPENDS ${ARGN} ${PROJECT_SOURCE_DIR}/cmake/WriteEmbedded.cmake
    COMMENT "Embedding kernels and headers"
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
endfunction()
