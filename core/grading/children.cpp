#include "core/grading/children.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/limits.hpp"
#include "core/base/words.hpp"
#include "core/grading/work_folder.hpp"
#include "core/languages/notebook/source_files.hpp"
#include "core/platform/files.hpp"
#include "core/platform/installation.hpp"
#include "core/platform/parallel.hpp"
#include "core/platform/worker/protocol.hpp"

namespace gridlens::grading {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kLongestReply = 256 << 20;
constexpr std::size_t kMostAtOnce = 16;  // Each has a memory budget of its own.

/// Room for a copy of every buffer, and for Python's libraries.
std::uint64_t memoryOfHostCode() { return 4 * std::max(limits().memoryBytes, Limits().memoryBytes); }

std::optional<std::string> lastMessageIn(std::string_view output) {
  std::optional<std::string> last;
  while (output.size() >= sizeof(std::uint64_t)) {
    const auto size = worker::unpack<std::uint64_t>(output);
    if (size > output.size()) break;
    last = output.substr(0, size);
    output.remove_prefix(size);
  }
  return last;
}

std::string failureOf(const ProcessOutcome& outcome) {
  if (outcome.succeeded()) return {};
  if (outcome.ending == ProcessOutcome::Ending::TimedOut)
    return fmt::format("it was stopped after {} s; --max-file-seconds gives each file longer",
                       limits().fileTime.count());
  if (outcome.ending == ProcessOutcome::Ending::Signalled) return "its run was ended by " + outcome.signalName();
  return fmt::format("its run ended early: {:.500}", trimmed(outcome.errors));
}

}  // namespace

Children::Children(Terms terms, const RunOptions& options, std::size_t errands)
    : m_terms(std::move(terms)),
      m_usesGpu(options.backend == Backend::Gpu),
      m_atOnce(m_usesGpu ? 1 : std::min<std::size_t>({coresFor(options.jobs), errands, kMostAtOnce})) {
  const std::size_t cores = std::min(coresFor(options.jobs) / m_atOnce, kMostAtOnce);
  m_terms.words.insert(std::ranges::find(m_terms.words, "--"), {"--jobs", std::to_string(cores)});
  if (!m_terms.isConfined) return;
  // These libraries would start a thread for each core, which a large machine has more of than host code may use.
  m_environment = {"OMP_NUM_THREADS=4", "OPENBLAS_NUM_THREADS=1", "XDG_DATA_HOME=" + userDataFolder()};
  m_tools = toolFiles();
  if (m_terms.usesPython) {
    PythonSetUp python = findPythonSetUp();
    m_tools.merge(python.files);
    m_environment.insert(m_environment.end(), python.environment.begin(), python.environment.end());
  }
  fs::permissions(m_folder.path(), fs::perms::others_exec, fs::perm_options::add);  // A child may be another user.
}

Reply Children::send(Errand errand, Paths secrets) const {
  const Path scratch = realPathOf(m_folder.makeFolder());
  errand.isConfined = m_terms.isConfined;
  errand.files.insert(errand.files.end(), m_terms.data.begin(), m_terms.data.end());
  const std::string job = m_folder.write(scratch.filename().string() + "/job", worker::packed(errand));
  fs::permissions(job, fs::perms::others_read, fs::perm_options::add);
  Command command{.words = {besideThisProgram("gridlens"), "--job", job},
                  .environment = m_environment,
                  .patience = limits().fileTime,
                  .keptBytes = kLongestReply};
  command.words.insert(command.words.end(), m_terms.words.begin(), m_terms.words.end());
  command.environment.push_back("TMPDIR=" + scratch.string());
  if (m_terms.isConfined) {
    const auto confinement = std::make_shared<Confinement>(Confinement{.scratch = scratch, .usesGpu = m_usesGpu});
    secrets.insert(scratch.parent_path());
    for (const Path& each : m_tools) allowReading(*confinement, each, secrets);
    for (const auto* list : {&errand.files, &errand.guests})
      for (const std::string& each : *list) allowReading(*confinement, each, secrets);
    if (errand.listsFolder) confinement->listable.emplace_back(errand.folder);
    command.confinement = confinement;
    command.environment.push_back("HOME=" + scratch.string());
    if (!m_usesGpu) command.memoryBytes = limits().compileBytes + 2 * memoryOfHostCode();
  }
  const ProcessOutcome outcome = runProcess(command);
  std::error_code ignored;
  fs::remove_all(scratch, ignored);
  return {lastMessageIn(outcome.output), failureOf(outcome)};
}

std::string confinementText(bool isConfined) {
  if (!isConfined) return "Not confined: each file can do all that you can.";
  const ConfinementSupport& support = confinementSupport();
  std::vector<std::string> means;
  if (support.landlock > 0) means.emplace_back("Landlock");
  if (support.filtersCalls) means.emplace_back("seccomp");
  if (support.changesUser) means.emplace_back("a user of its own");
  means.emplace_back(support.limitsProcesses ? "limits on time, memory and processes" : "limits on time and memory");
  std::string text = fmt::format("Each file is confined by {}.", joined(means));
  if (support.landlock == 0)
    text += support.changesUser ? " Without Landlock, it can read and write what any user can."
                                : " Without Landlock, it can read and write all that you can.";
  return support.filtersCalls ? text : text + " Without seccomp, it can use the network.";
}

void requireConfinement() {
  const ConfinementSupport& support = confinementSupport();
  if (support.landlock > 0 && support.filtersCalls) return;
  throw Error(
      fmt::format("this machine has no {}, so these files could reach yours. Linux has it from {}. In a "
                  "container that holds nothing else, or for files that you trust, add --confinement optional",
                  support.landlock == 0 ? "Landlock" : "seccomp", support.landlock == 0 ? "5.13" : "3.5"));
}

Errand takeErrand(const std::string& job) {
  const std::string bytes = readFile(job, kLongestReply);
  fs::remove(job);
  std::string_view rest = bytes;
  auto errand = worker::unpack<Errand>(rest);
  if (errand.isConfined) confineUsersCode(memoryOfHostCode());
  return errand;
}

void moveIntoScratch(Source& source, const Errand& errand, const std::string& job) {
  for (std::string& argument : source.arguments)
    if (std::error_code missing; fs::exists(argument, missing)) argument = realPathOf(argument);
  source.hostFolder = makeWorkFolder(Path(job).parent_path(), errand.folder, {errand.files.begin(), errand.files.end()},
                                     {errand.guests.begin(), errand.guests.end()});
}

std::string readOwnFile(const Errand& errand) {
  std::error_code missing;
  const std::string file = fileOnDisk(errand.file);
  if (errand.isConfined && fs::is_symlink(file, missing) &&
      realPathOf(file).parent_path() != placeOf(file).parent_path())
    throw Error("this is a link to a file in another folder, which a confined run cannot follow", errand.file);
  if (fs::exists(file, missing) && !fs::is_regular_file(file, missing))
    throw Error("this is no ordinary file", errand.file);
  return readSource(errand.file).text;
}

std::string framed(std::string message) { return worker::packed(std::move(message)); }

}  // namespace gridlens::grading
