#pragma once

#include <sys/types.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "core/platform/janitor.hpp"

namespace gridlens {

struct Command {
  std::vector<std::string> words;        // The first is looked for on the PATH.
  std::vector<std::string> environment;  // NAME=VALUE, on top of ours.
  std::string folder;                    // Empty: ours.
  bool readsInput = false;               // Ours. Otherwise its input is empty.
  bool hasChannel = false;               // A socket to us, as descriptor 3.
  /// How long we wait for it, all told. Time in which it waits for us does not count.
  std::chrono::duration<double> patience = std::chrono::minutes(5);
  std::uint64_t memoryBytes = 0;  // For each of its processes. 0: no limit of ours.
  std::uint64_t keptBytes = 4 << 20;

  /// It is ended once it has printed this much.
  std::uint64_t floodBytes() const { return std::max<std::uint64_t>(256 << 20, 2 * keptBytes); }
};

struct ProcessOutcome {
  enum class Ending { Exited, Signalled, TimedOut, Flooded };
  Ending ending = Ending::Exited;
  int code = 0;        // The exit status or the signal.
  std::string output;  // Each is cut off after Command::keptBytes, and then says so.
  std::string errors;

  bool succeeded() const { return ending == Ending::Exited && code == 0; }
};

/// A child process that cannot outlive this object or this process, block it or fill its memory. Whatever waits throws
/// Cancelled.
class Process {
 public:
  /// Throws an Error if it cannot be started.
  Process(const Command& command, std::stop_token stop);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  // The channel. These fail once the child has closed it or has been ended.
  bool send(std::span<const std::byte> bytes);
  bool receive(std::span<std::byte> bytes);
  std::optional<std::string> receiveLine();

  /// Ends the child and whatever it started.
  void kill();
  /// Waits for the end.
  ProcessOutcome finish();

 private:
  bool await(short channelEvents);
  bool drain(std::size_t stream);
  std::size_t receiveSome(std::span<std::byte> bytes);
  bool hasEnded();

  std::stop_token m_stop;
  std::chrono::duration<double> m_patience;
  std::uint64_t m_keptBytes;
  std::uint64_t m_floodBytes;
  pid_t m_id = 0;
  std::optional<Janitor> m_janitor;
  int m_channel = -1;
  std::array<int, 2> m_streams{-1, -1};  // Output and errors.
  std::array<std::size_t, 2> m_printed{};
  std::string m_inbox;
  ProcessOutcome m_outcome;
};

/// Runs a command to its end. Throws Cancelled, or an Error if it cannot be started.
ProcessOutcome runProcess(const Command& command, const std::stop_token& stop = {});

/// The path of a program that has this path, or this name on the PATH.
std::optional<std::string> findProgram(const std::string& name);

}  // namespace gridlens
