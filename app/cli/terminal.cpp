#include "app/cli/terminal.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <system_error>
#include <tuple>
#include <utility>

#include "app/cli/commands.hpp"
#include "core/session/sources.hpp"

namespace gridlens::cli {
namespace {

constexpr std::string_view kWipeLine = "\r\x1b[K";

/// Ctrl-C wipes the progress line, and then ends the program as it would have.
extern "C" void wipeAndEnd(int signal) {
  std::ignore = ::write(STDERR_FILENO, kWipeLine.data(), kWipeLine.size());
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

bool isTerminal(std::FILE* stream) {
  const char* kind = std::getenv("TERM");
  return ::isatty(::fileno(stream)) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

}  // namespace

TextStyle styleOf(std::FILE* stream) {
  const char* noColour = std::getenv("NO_COLOR");
  return {isTerminal(stream) && (noColour == nullptr || *noColour == '\0')};
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    throw Error("cannot write the output: " + std::generic_category().message(errno));
}

void announceHostCode(const Source& source) {
  if (session::hostCodeOf(source) == HostCode::None) return;
  printError(Error({{"running this file's host code, with your rights, to find its launches; Ctrl-C stops it",
                     source.file, 0, 0, Severity::Note}}));
}

session::Format formatOf(const Options& options) { return {options.json, styleOf(stdout)}; }

int tell(const session::Answer& answer, const Source& source) {
  if (!answer.remarks.empty()) printError(Error(answer.remarks), source);
  print(answer.report);
  return answer.passed ? kExitClean : answer.isRefused ? kExitCannotRun : kExitFindings;
}

int runProgram(const std::vector<std::string>& words, const std::function<int(const Options&)>& work) {
  // Past `ulimit -f`, a write should fail as on a full disk. Unlike SIG_IGN, a handler does not pass to children.
  std::signal(SIGXFSZ, [](int) {});
  try {
    const Options options = parseOptions(words);
    const bool runsHere = options.command != Command::Window && options.command != Command::Plot;
    const session::Session started(options.limits, runsHere && options.run.backend == Backend::Gpu);
    return work(options);
  } catch (const Error& error) {
    printError(error);
  } catch (const std::exception& failure) {
    printError(session::errorOf(failure));
  }
  return kExitCannotRun;
}

void printError(const Error& error, const Source& source) {
  std::vector<Diagnostic> diagnostics = error.diagnostics();
  if (const auto* tooLarge = dynamic_cast<const TooLarge*>(&error))
    diagnostics.push_back(
        {fmt::format("--max-blocks {} runs a part of it in about a second; --max-blocks all runs the whole",
                     tooLarge->suggestedBlocks),
         source.file, 0, 0, Severity::Note});
  for (const Diagnostic& diagnostic : diagnostics)
    std::fputs(session::diagnosticText(diagnostic, source, styleOf(stderr)).c_str(), stderr);
}

int withSource(const Options& options, const std::string& file, const std::function<int(const Source&)>& work) {
  Source source = options.source;
  source.file = file;
  try {
    source.text = session::readSourceFile(file).text;
    return work(source);
  } catch (const Error& error) {
    printError(error, source);
  } catch (const std::exception& failure) {
    printError(session::errorOf(failure, file));
  }
  return kExitCannotRun;
}

int answerFor(const Options& options, const session::Job& job) {
  return withSource(options, options.files.back(), [&](const Source& source) { return tell(job(source), source); });
}

Progress ProgressLine::listener() {
  if (!isTerminal(stderr)) return {};
  return [this](const Headway& headway) { show(headway.share.value_or(0)); };
}

ProgressLine::~ProgressLine() {
  if (!m_shown) return;
  std::signal(SIGINT, m_oldHandler);
  std::fwrite(kWipeLine.data(), 1, kWipeLine.size(), stderr);
}

void ProgressLine::show(double share) {
  const Clock::time_point now = Clock::now();
  if (!m_start) m_next = m_start.emplace(now) + std::chrono::seconds(1);
  if (now < m_next) return;
  m_next = now + std::chrono::milliseconds(200);
  if (!std::exchange(m_shown, true)) {
    m_oldHandler = std::signal(SIGINT, SIG_IGN);
    if (m_oldHandler != SIG_IGN) std::signal(SIGINT, wipeAndEnd);
  }
  const double elapsed = std::chrono::duration<double>(now - *m_start).count();
  const std::string left = share > 0 ? fmt::format(", about {:.0f} s left", elapsed * (1 - share) / share) : "";
  std::fputs(fmt::format("\rrunning: {:.0f}%{}\x1b[K", 100 * share, left).c_str(), stderr);
}

}  // namespace gridlens::cli
