#pragma once

#include <exception>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <vector>

namespace gridlens {

enum class Severity { Note, Warning, Error };

const char* toString(Severity severity);

/// Something to say about a place in the user's text. Lines and columns count from 1; 0 is unknown.
struct Diagnostic {
  std::string message;
  std::string file;
  int line = 0;
  int column = 0;
  Severity severity = Severity::Error;
};

/// "file:line:column: error: message", without the parts that are unknown.
std::string toString(const Diagnostic& diagnostic);

/// The experiment cannot run. A fault of the kernel is not an Error but a Finding.
class Error : public std::runtime_error {
 public:
  explicit Error(std::vector<Diagnostic> diagnostics);
  explicit Error(std::string message, std::string file = {}, int line = 0, int column = 0);

  const std::vector<Diagnostic>& diagnostics() const { return m_diagnostics; }

 private:
  std::vector<Diagnostic> m_diagnostics;
};

/// Thrown by long work whose stop token was triggered.
struct Cancelled : std::exception {
  const char* what() const noexcept override { return "cancelled"; }
};

inline void throwIfCancelled(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Cancelled();
}

}  // namespace gridlens
