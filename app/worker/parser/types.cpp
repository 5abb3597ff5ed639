#include <algorithm>

#include "app/worker/parser/clang.hpp"

namespace gridlens::worker {
namespace {

using Base = syntax::Type::Base;

Base baseOf(CXType canonical) {
  const CXTypeKind kind = canonical.kind;
  if (kind == CXType_Void) return Base::Void;
  if (kind == CXType_Bool) return Base::Bool;
  if (kind >= CXType_Char_U && kind <= CXType_UInt128) return Base::Unsigned;
  if (kind >= CXType_Char_S && kind <= CXType_Int128) return Base::Signed;
  if (kind >= CXType_Float && kind <= CXType_LongDouble) return Base::Real;
  if (kind == CXType_Enum) return Base::Signed;
  return kind == CXType_Record ? Base::Record : Base::Unknown;
}

bool isArray(CXTypeKind kind) {
  return kind == CXType_ConstantArray || kind == CXType_IncompleteArray || kind == CXType_DependentSizedArray ||
         kind == CXType_VariableArray;
}

bool isReference(CXTypeKind kind) { return kind == CXType_LValueReference || kind == CXType_RValueReference; }

}  // namespace

syntax::Type describe(CXType type) {
  syntax::Type result;
  if (type.kind == CXType_Invalid) return result;
  for (;;) {
    const CXType canonical = clang_getCanonicalType(type);
    const bool hasInner = canonical.kind == CXType_Pointer || isReference(canonical.kind) || isArray(canonical.kind);
    if (!hasInner) break;
    // A typedef of a pointer or an array hides how its base is written.
    if (type.kind != CXType_Pointer && !isReference(type.kind) && !isArray(type.kind)) type = canonical;
    if (isArray(type.kind)) {
      result.shape.push_back(std::max(0LL, clang_getArraySize(type)));
      result.isConst = clang_isConstQualifiedType(canonical) != 0;
      type = clang_getArrayElementType(type);
    } else {
      result.pointers += type.kind == CXType_Pointer ? 1 : 0;
      result.isReference = result.isReference || isReference(type.kind);
      result.isConst = false;
      type = clang_getPointeeType(type);
    }
  }
  const CXType canonical = clang_getCanonicalType(type);
  result.base = baseOf(canonical);
  result.isConst = result.isConst || clang_isConstQualifiedType(canonical) != 0;
  result.spelling = textOf(clang_getTypeSpelling(clang_getUnqualifiedType(type)));
  if (result.spelling == "unsigned int") result.spelling = "unsigned";
  if (result.base != Base::Unknown && result.base != Base::Void) {
    result.bytes = std::max(0LL, clang_Type_getSizeOf(canonical));
  }
  return result;
}

}  // namespace gridlens::worker
