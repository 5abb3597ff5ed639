#include <iostream>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/session/python_requests.hpp"

namespace gridlens::cli {

int serveCommand(const Options& options) {
  session::Viewer viewer(options.source, options.run);
  session::definePythonRequests(viewer);
  for (std::string request; std::getline(std::cin, request);) print(viewer.answer(request));
  return kExitClean;
}

}  // namespace gridlens::cli
