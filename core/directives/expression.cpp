#include "core/directives/expression.hpp"

#include <array>

namespace gridlens {
namespace {

struct TypeName {
  std::string_view spelling;
  Scalar scalar;
};

constexpr auto kTypeNames = std::to_array<TypeName>({
    {"bool", Scalar::Bool},      {"char", Scalar::I8},
    {"signed char", Scalar::I8}, {"unsigned char", Scalar::U8},
    {"short", Scalar::I16},      {"unsigned short", Scalar::U16},
    {"int", Scalar::I32},        {"signed", Scalar::I32},
    {"unsigned", Scalar::U32},   {"uint", Scalar::U32},
    {"long", Scalar::I64},       {"unsigned long", Scalar::U64},
    {"long long", Scalar::I64},  {"unsigned long long", Scalar::U64},
    {"size_t", Scalar::U64},     {"ptrdiff_t", Scalar::I64},
    {"int8_t", Scalar::I8},      {"uint8_t", Scalar::U8},
    {"int16_t", Scalar::I16},    {"uint16_t", Scalar::U16},
    {"int32_t", Scalar::I32},    {"uint32_t", Scalar::U32},
    {"int64_t", Scalar::I64},    {"uint64_t", Scalar::U64},
    {"float", Scalar::F32},      {"double", Scalar::F64},
});

}  // namespace

std::optional<ElementType> elementTypeNamed(std::string_view spelling) {
  std::string_view name = spelling;
  if (name.starts_with("std::")) name.remove_prefix(5);
  if (name.ends_with(" int")) name.remove_suffix(4);
  if (name.starts_with("signed short") || name.starts_with("signed long")) name.remove_prefix(7);
  for (const TypeName& type : kTypeNames)
    if (type.spelling == name)
      return ElementType{type.scalar, visitScalar(type.scalar, [](auto zero) -> std::uint32_t { return sizeof zero; }),
                         std::string(spelling)};
  return std::nullopt;
}

}  // namespace gridlens
