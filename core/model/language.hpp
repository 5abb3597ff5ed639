#pragma once

#include <cstdint>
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
};

const Vocabulary& vocabularyOf(Language language);

}  // namespace gridlens
