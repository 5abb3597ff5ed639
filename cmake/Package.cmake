set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The gridlens developers" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "launch-configuration explorer for GPU kernels")
set(CPACK_PACKAGE_DESCRIPTION
    "Shows which thread touched which element, how Ceiling rounds a tiling up,\nand what ran out of bounds and why. It needs no GPU.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION education)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${GRIDLENS_CUDA_LIBRARIES})
if(GRIDLENS_GUI)
  # Qt loads its platform plug-ins by name, so no link reveals them.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "qt6-qpa-plugins, fonts-dejavu-core")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS qt6-wayland)
endif()
# For whole programs, and for gridlens-download.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++, python3, python3-pip")

include(CPack)
