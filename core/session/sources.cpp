#include "core/session/sources.hpp"

#include "core/directives/directives.hpp"
#include "core/directives/language.hpp"
#include "core/languages/frontend.hpp"
#include "core/languages/notebook/source_files.hpp"
#include "core/platform/files.hpp"

namespace gridlens::session {

TextFile readSourceFile(const std::string& path) { return readSource(path); }

void writeSourceFile(const std::string& path, const TextFile& file) { writeSource(path, file); }

bool isNotebook(const std::string& path) { return isNotebookPath(path); }

std::vector<std::string> partsOf(const std::string& path) { return gridlens::partsOf(path); }

std::string fileOnDisk(const std::string& path) { return gridlens::fileOnDisk(path); }

void writeExport(const std::string& path, std::string_view bytes) { writeFile(path, bytes); }

bool hasSourceExtension(std::string_view file) { return hasExperimentExtension(file); }

Language languageOf(const Source& source) { return gridlens::languageOf(source.file, source.text); }

HostCode hostCodeOf(const Source& source) { return frontendOf(source).hostCodeOf(source); }

std::string withoutDirectives(std::string_view text) { return blankDirectives(text); }

std::vector<ListedLine> listingOf(const Source& source) { return frontendOf(source).listing(source); }

}  // namespace gridlens::session
