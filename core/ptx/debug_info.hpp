#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/ptx/module.hpp"

namespace gridlens::ptx {

/// Returns an undefined value, for a variable that is declared without one.
inline constexpr std::string_view kUnsetFunction = "__gridlens_unset";
/// A variable after a function's last array. Without it, an overrun would land in whatever else the frame holds.
inline constexpr std::string_view kFenceVariable = "__gridlens_fence";
/// NVRTC describes no __shared__ array inside a function, but it does describe this function's pointer to one.
inline constexpr std::string_view kDescribeFunction = "__gridlens_describe";

/// The source's variables and their types, from the DWARF that a -G compile puts in its PTX.
class DebugInfo {
 public:
  /// One node of DWARF's tree, with the attributes that matter here.
  struct Entry {
    unsigned tag = 0;
    std::string name;
    std::uint64_t type = 0;    // The position of another entry, as is `origin`.
    std::uint64_t origin = 0;  // An inlined variable has its name and type there.
    std::uint64_t size = 0;    // In bytes, or the length of an array's axis.
    std::uint64_t offset = 0;  // Of a member.
    unsigned encoding = 0;     // Of a fundamental type.
    unsigned bitSize = 0;
    unsigned bitOffset = 0;  // From the most significant bit.
    int file = 0;
    int line = 0;
    bool isDeclaration = false;
    std::vector<const Entry*> children;
  };
  /// A variable that lies `offset` bytes into one of the module's.
  struct Stored {
    const Entry* variable = nullptr;
    std::uint64_t offset = 0;
  };
  using InRegisters = std::map<std::string, const Entry*>;
  /// The number that holds some byte of a variable.
  struct Part {
    std::string path;  // What follows the variable's name: "[2].y"
    bool isMember = false;
    bool isInMemberArray = false;
  };
  /// One of the numbers that a variable consists of.
  struct Number {
    std::string path;  // As in Part.
    std::uint64_t offset = 0;
    Type type;  // A `bool` is a predicate of 8 bits, and a pointer is Bits.
  };

  /// Knows no variables if the module's DWARF is missing or malformed.
  explicit DebugInfo(const Module& module);
  /// Reads a module once for all its launches.
  static std::shared_ptr<const DebugInfo> of(const std::shared_ptr<const Module>& module);

  std::span<const Stored> variablesIn(const std::string& symbol) const;
  /// By the names of the registers.
  const InRegisters& variablesInRegisters(const Function& function) const;

  /// The first `most` numbers of what an instance of kDescribeFunction is given a pointer to.
  std::vector<Number> numbersDescribedBy(const std::string& symbol, std::size_t most) const;

  std::uint64_t bytesOf(const Entry& variable) const;
  /// Past any typedefs. Empty for an array or a pointer.
  std::string typeNameOf(const Entry& variable) const;
  /// Sets the bits that hold the variable's value, which leaves out padding and what not all members of a union cover.
  void markValueBits(const Entry& variable, std::span<std::uint8_t> bits) const;
  Part partAt(const Entry& variable, std::uint64_t offset) const;

 private:
  class Reader;

  void addSharedArrays(const Module& module, const Function& function);

  /// The type of a variable, member or array element, without its typedefs and qualifiers.
  const Entry* typeOf(const Entry& entry) const;
  std::uint64_t sizeOf(const Entry* type, int depth) const;
  void listNumbers(const Entry* type, const Number& place, std::size_t most, std::vector<Number>& numbers,
                   int depth) const;
  void mark(const Entry* type, std::span<std::uint8_t> bits, int depth) const;
  void markMember(const Entry& member, std::span<std::uint8_t> bits, int depth) const;

  std::map<std::uint64_t, Entry> m_entries;                 // By position in .debug_info.
  std::deque<Entry> m_sharedArrays;                         // They have no names.
  std::map<std::string, const Entry*> m_describedPointers;  // By the symbol of each instance of kDescribeFunction.
  std::map<std::string, std::vector<Stored>> m_stored;
  std::map<std::string, InRegisters> m_inRegisters;  // By the label at which a function starts.
};

}  // namespace gridlens::ptx
