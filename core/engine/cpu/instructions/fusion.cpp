// Fuses products with sums where ptxas does. docs/instructions.md states the rule.

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/engine/cpu/instructions/data_flow.hpp"
#include "core/engine/cpu/instructions/table.hpp"

namespace gridlens::cpu {
namespace {

using ptx::Instruction;
using ptx::Operand;

/// An add or sub that reads a product.
struct Use {
  std::size_t place = 0;
  std::size_t operand = 0;
  bool isNegated = false;  // On its way there, by neg.
  bool isFused = false;
};

/// A mul that only sums read.
struct Product {
  std::size_t place = 0;
  std::vector<Use> uses;
  std::vector<std::size_t> copies;  // The movs and negs between it and its uses.
  bool isNeeded = false;            // One of its sums has fused another product, and reads this one as it is.
};

/// The type of an instruction that names a floating-point type and no modifier but .ftz and .sat.
std::optional<ptx::Type> fusibleType(const Instruction& instruction) {
  std::optional<ptx::Type> type;
  for (const std::string& modifier : instruction.modifiers) {
    if (modifier == "ftz" || modifier == "sat") continue;
    type = ptx::typeNamed(modifier);
    if (!type || !type->isFloat()) return std::nullopt;
  }
  return type;
}

bool isRegister(const Operand& operand) { return operand.kind == Operand::Kind::Name; }

class Fuser {
 public:
  explicit Fuser(ptx::Function& function) : m_function(function), m_body(function.body), m_flow(function) {}

  void run() {
    for (std::size_t place = 0; place < m_body.size(); ++place) considerProduct(place);
    chooseProducts(true);
    chooseProducts(false);
    for (const Product& product : m_products) rewrite(product);
  }

 private:
  /// One operand of a sum that is a product.
  struct Offer {
    std::size_t product;
    std::size_t use;
  };

  /// An immediate or a value of the constant bank, which costs no register to have at hand anywhere.
  bool isConstant(const Operand& operand) const {
    if (!isRegister(operand)) return true;
    const auto writer = m_flow.soleWriter(operand.name);
    if (!writer || m_body[*writer].operands.size() != 2) return false;
    const Instruction& instruction = m_body[*writer];
    const Operand& source = instruction.operands[1];
    if (instruction.opcode == "mov") return source.name.empty() && source.items.empty();
    if (instruction.opcode != "ld") return false;
    if (instruction.has("const")) return !m_flow.soleWriter(source.name);
    return m_function.isEntry &&
           std::ranges::find(m_function.parameters, source.name, &ptx::Variable::name) != m_function.parameters.end();
  }

  /// Follows the value that `writer` makes. False if anything but a sum that could fuse it reads it.
  bool collectUses(Product& product, std::size_t writer, bool isNegated) const {
    const Instruction& multiply = m_body[product.place];
    const ptx::Type type = *fusibleType(multiply);
    const std::string& name = m_body[writer].operands.front().name;
    const auto readers = m_flow.readersOf(name, writer);
    if (!readers) return false;
    return std::ranges::all_of(*readers, [&](std::size_t place) {
      const Instruction& reader = m_body[place];
      const auto& operands = reader.operands;
      const bool negates = reader.opcode == "neg" && type.kind == ptx::Type::Kind::Float && fusibleType(reader) == type;
      if ((negates || reader.opcode == "mov") && operands.size() == 2 && std::ranges::all_of(operands, isRegister)) {
        product.copies.push_back(place);
        return product.copies.size() < kMostCopies && collectUses(product, place, isNegated != negates);
      }
      const bool isSum = (reader.opcode == "add" || reader.opcode == "sub") && operands.size() == 3;
      if (!isSum || fusibleType(reader) != type || reader.has("ftz") != multiply.has("ftz")) return false;
      const bool isReadTwice = std::ranges::find(product.uses, place, &Use::place) != product.uses.end();
      product.uses.push_back({place, operands[1].name == name ? 1U : 2U, isNegated});
      return !isReadTwice;
    });
  }

  void considerProduct(std::size_t place) {
    const Instruction& multiply = m_body[place];
    if (multiply.opcode != "mul" || multiply.operands.size() != 3 || !fusibleType(multiply) || multiply.has("sat"))
      return;
    Product product{place};
    if (!collectUses(product, place, false)) return;
    const auto isNear = [&](const Use& use) { return m_flow.sharesBlock(place, use.place); };
    const bool canMove = isConstant(multiply.operands[1]) || isConstant(multiply.operands[2]);
    if (!canMove && !std::ranges::all_of(product.uses, isNear)) return;
    for (std::size_t use = 0; use < product.uses.size(); ++use) {
      m_offers[product.uses[use].place].push_back({m_products.size(), use});
    }
    m_products.push_back(std::move(product));
  }

  /// Gives each sum the product with the fewest uses, or else its first operand.
  void chooseProducts(bool onlySingleUses) {
    const auto rank = [&](const Offer& offer) {
      const Product& product = m_products[offer.product];
      return std::tuple(product.isNeeded, product.uses.size(), product.uses[offer.use].operand);
    };
    for (auto& [place, offers] : m_offers) {
      if (offers.empty()) continue;
      const Offer best = std::ranges::min(offers, {}, rank);
      Product& chosen = m_products[best.product];
      if (chosen.isNeeded || (onlySingleUses && chosen.uses.size() > 1)) continue;
      chosen.uses[best.use].isFused = true;
      for (const Offer& offer : offers) m_products[offer.product].isNeeded |= offer.product != best.product;
      offers.clear();
    }
  }

  static void erase(Instruction& instruction) {
    instruction = {.opcode = std::string(kFusedAway), .location = instruction.location};
  }

  /// Turns a mul into a copy of its factors, for sums that would find them overwritten.
  std::vector<Operand> saveFactors(std::size_t place) {
    Instruction& multiply = m_body[place];
    const ptx::Type type = *fusibleType(multiply);
    const std::string prefix = "%factor" + std::to_string(place) + "_";
    m_function.registers.push_back({prefix, type, 2});
    std::vector<Operand> saved{{.name = prefix + "0"}, {.name = prefix + "1"}};
    multiply.opcode = "mov";
    std::erase(multiply.modifiers, "ftz");
    multiply.modifiers.insert(multiply.modifiers.begin(), "v2");
    multiply.operands = {{.kind = Operand::Kind::Vector, .items = saved},
                         {.kind = Operand::Kind::Vector, .items = {multiply.operands[1], multiply.operands[2]}}};
    return saved;
  }

  void rewrite(const Product& product) {
    const bool isFusedEverywhere = std::ranges::all_of(product.uses, &Use::isFused);
    std::vector<Operand> factors(m_body[product.place].operands.begin() + 1, m_body[product.place].operands.end());
    const auto findsFactors = [&](const Use& use) {
      return std::ranges::all_of(
          factors, [&](const Operand& factor) { return m_flow.keepsValue(factor.name, product.place, use.place); });
    };
    const bool mustSave = isFusedEverywhere && !std::ranges::all_of(product.uses, findsFactors);
    if (mustSave) factors = saveFactors(product.place);
    for (const Use& use : product.uses) {
      if (use.isFused && findsFactors(use)) fuse(use, factors);
    }
    if (!isFusedEverywhere) return;
    if (!mustSave) erase(m_body[product.place]);
    for (const std::size_t place : product.copies) erase(m_body[place]);
  }

  void fuse(const Use& use, const std::vector<Operand>& factors) {
    Instruction& sum = m_body[use.place];
    const bool subtracts = sum.opcode == "sub";
    sum.opcode = "fma";
    sum.operands = {sum.operands[0], factors[0], factors[1], sum.operands[3 - use.operand]};
    sum.modifiers.insert(sum.modifiers.begin(), "rn");
    if (use.isNegated != (subtracts && use.operand == 2)) sum.modifiers.emplace_back(kNegatedProduct);
    if (subtracts && use.operand == 1) sum.modifiers.emplace_back(kNegatedAddend);
  }

  static constexpr std::size_t kMostCopies = 64;  // Bounds the search, whatever the input.

  ptx::Function& m_function;
  std::vector<Instruction>& m_body;
  instructions::DataFlow m_flow;
  std::vector<Product> m_products;
  std::map<std::size_t, std::vector<Offer>> m_offers;  // By the sum's place.
};

}  // namespace

void fuseMultiplyAdds(ptx::Function& function) {
  const auto isProduct = [](const Instruction& one) { return one.opcode == "mul" && fusibleType(one); };
  if (std::ranges::any_of(function.body, isProduct)) Fuser(function).run();
}

}  // namespace gridlens::cpu
