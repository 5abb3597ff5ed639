#pragma once

#include <sys/types.h>

#include <string>

namespace gridlens {

/// A small process that cleans up if this one dies while the object lives: by Ctrl-C, a crash or SIGKILL, none of
/// which runs a destructor. Where it cannot be started, nothing is cleaned.
class Janitor {
 public:
  /// Removes a file or a folder.
  explicit Janitor(const std::string& path);
  /// Ends a group of processes.
  explicit Janitor(pid_t group);
  ~Janitor();
  Janitor(const Janitor&) = delete;
  Janitor& operator=(const Janitor&) = delete;

 private:
  void start(const std::string& chore, std::string argument, pid_t group);

  pid_t m_id = 0;
  int m_lifeline = -1;
};

}  // namespace gridlens
