#pragma once

#include <stop_token>
#include <thread>

namespace gridlens {

/// Turns the first Ctrl-C into a request to stop. A second one ends the process as usual. There is one at a time.
class Interruption {
 public:
  Interruption() = default;
  ~Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;

  /// Until then, Ctrl-C does what it did. One that is ignored stays so.
  void listen();
  std::stop_token token() const { return m_source.get_token(); }
  /// If there was a Ctrl-C, ends the process by it, so that a shell's loop around it ends too.
  void passOn() const;

 private:
  std::stop_source m_source;
  bool m_isListening = false;
  std::thread m_listener;
};

}  // namespace gridlens
