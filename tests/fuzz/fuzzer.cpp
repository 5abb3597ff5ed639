// libFuzzer's entry points: gridlens-fuzzer --target=NAME [libFuzzer's options] [FOLDER…]

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

#include "core/base/error.hpp"
#include "core/base/text_edit.hpp"
#include "tests/fuzz/targets.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t maxSize);

namespace gridlens::fuzz {
namespace {

const Target* target = nullptr;

std::string_view textOf(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

std::vector<Span> wordsOf(std::string_view text) {
  const auto isOfWord = [&](std::size_t at) {
    return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_' ||
                                text[at] == '%' || text[at] == '$');
  };
  std::vector<Span> words;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t begin = at;
    while (isOfWord(at)) ++at;
    if (at > begin) words.push_back({begin, at});
  }
  return words;
}

/// Changes whole words and lines, since a parser refuses nearly every changed byte at once.
class Mutator {
 public:
  explicit Mutator(unsigned seed) : m_random(seed) {}

  std::size_t below(std::size_t count) { return m_random() % count; }

  /// With material from `donor`, which may be the text itself.
  std::string mutate(std::string_view text, std::string_view donor) {
    static constexpr auto kNumbers = std::to_array<const char*>({"0",
                                                                 "1",
                                                                 "-1",
                                                                 "3",
                                                                 "31",
                                                                 "32",
                                                                 "33",
                                                                 "64",
                                                                 "255",
                                                                 "1024",
                                                                 "65536",
                                                                 "2147483647",
                                                                 "2147483648",
                                                                 "4294967295",
                                                                 "4294967296",
                                                                 "9223372036854775807",
                                                                 "-9223372036854775808",
                                                                 "18446744073709551615",
                                                                 "1e308",
                                                                 "0.5"});
    const std::vector<Span> words = wordsOf(text);
    const std::vector<Span> donorWords = wordsOf(donor);
    if (words.empty() || donorWords.empty()) return std::string(donor);
    const Span word = pick(words);
    const Span line = pick(splitLines(text));
    switch (below(7)) {
      case 0: return applyEdits(text, {{word, kNumbers.at(below(kNumbers.size()))}});
      case 1: return applyEdits(text, {{word, std::string(pick(donorWords).in(donor))}});
      case 2: return applyEdits(text, {{line, ""}});
      case 3:
      case 4:
        return applyEdits(text,
                          {{{line.begin, line.begin}, adapted(pick(splitLines(donor)).in(donor), text, words) + '\n'}});
      default: return applyEdits(text, {{word, akin(word.in(text), 1, donor, donorWords)}});
    }
  }

 private:
  Span pick(const std::vector<Span>& spans) { return spans[below(spans.size())]; }

  /// A word of `text` that starts with the same `letters`, if a few tries find one.
  std::string akin(std::string_view word, std::size_t letters, std::string_view text, const std::vector<Span>& words) {
    for (int tries = 0; tries < 64; ++tries)
      if (const std::string_view other = pick(words).in(text);
          other != word && other.starts_with(word.substr(0, letters)))
        return std::string(other);
    return std::string(word);
  }

  /// A line of PTX gets registers and labels that its new home declares.
  std::string adapted(std::string_view line, std::string_view text, const std::vector<Span>& words) {
    TextEdits edits;
    for (const Span span : wordsOf(line))
      if (const std::string_view word = span.in(line); word.starts_with('%') || word.starts_with('$'))
        edits.push_back({span, akin(word, word.find_first_of("0123456789"), text, words)});
    return applyEdits(line, std::move(edits));
  }

  std::minstd_rand m_random;
};

std::size_t store(std::string_view text, std::uint8_t* data, std::size_t maxSize) {
  return std::ranges::copy(text.substr(0, maxSize), data).out - data;
}

}  // namespace
}  // namespace gridlens::fuzz

namespace fuzz = gridlens::fuzz;

// NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer's signature.
extern "C" int LLVMFuzzerInitialize(int* count, char*** words) {
  for (const fuzz::Target& each : fuzz::targets())
    if (std::count(*words, *words + *count, "--target=" + std::string(each.name)) > 0) fuzz::target = &each;
  gridlens::setLimits(fuzz::kLimits);
  if (fuzz::target) return 0;
  for (const fuzz::Target& each : fuzz::targets()) std::puts(std::string(each.name).c_str());
  std::exit(0);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    fuzz::target->read(fuzz::textOf(data, size));
  } catch (const gridlens::Error&) {
    return 0;
  }
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t maxSize,
                                               unsigned seed) {
  fuzz::Mutator mutator(seed);
  if (size == 0 || mutator.below(4) < (fuzz::target->isText ? 1U : 3U)) return LLVMFuzzerMutate(data, size, maxSize);
  return fuzz::store(mutator.mutate(fuzz::textOf(data, size), fuzz::textOf(data, size)), data, maxSize);
}

extern "C" std::size_t LLVMFuzzerCustomCrossOver(const std::uint8_t* data, std::size_t size, const std::uint8_t* other,
                                                 std::size_t otherSize, std::uint8_t* out, std::size_t maxSize,
                                                 unsigned seed) {
  return fuzz::store(fuzz::Mutator(seed).mutate(fuzz::textOf(data, size), fuzz::textOf(other, otherSize)), out,
                     maxSize);
}
