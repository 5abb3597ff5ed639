#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gridlens {

/// What the user wrote the experiment in.
enum class Language : std::uint8_t { Cuda, Numba, Triton, CudaLink, Asr };

enum class SubscriptStyle : std::uint8_t {
  C,        // a[2][3]
  Python,   // a[2, 3]
  Fortran,  // a(4, 3): the fastest axis first, each from its lower bound.
};

/// The words of a language's users.
struct Vocabulary {
  std::string_view name;       // "CUDA C++"
  std::string_view directive;  // What starts a directive line; empty if the language has none.
  std::string_view block;      // "block", or Triton's "program".
  std::string_view guard;      // What turns a thread away: "guard", or Triton's "mask".
  SubscriptStyle subscripts = SubscriptStyle::C;
  std::string_view comment;     // What starts a comment.
  std::string_view commentEnd;  // Empty if the end of the line does.
};

const Vocabulary& vocabularyOf(Language language);

/// What the rest of gridlens must know of a language. Ask for one of these, and not for the language by name.
struct LanguageTraits {
  bool isCpp = false;  // The file is C++, so that its kernels can be edited and compiled again.
  bool isPython = false;
  /// A kernel is written for one thread. If not, it is written for a whole block, and its compiler lays out threads.
  bool hasThreads = true;
  bool managesSharedMemory = false;  // The compiler alone allocates it and orders its use.
  bool repeatsLoads = false;         // Spare threads repeat a load, of which only one's result is used.
  bool allowsEmptyGrid = false;      // Such a launch does nothing, and is no mistake.
};

const LanguageTraits& traitsOf(Language language);

/// A line of readable text for a source that is hard to read, and the line of the source that it stands for.
struct ListedLine {
  std::string text;
  int line = 0;
};

}  // namespace gridlens
