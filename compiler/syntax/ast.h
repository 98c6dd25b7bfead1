// The syntax tree. All nodes have one shape, so that printing and storing a tree need no code for each kind.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "compiler/support/source.h"

namespace pipec::ast {

/// Beside each kind are its text, in quotes, and its children. Those marked `?` may be null.
enum class Kind : std::uint8_t {
  kFile,      // statements...
  kSequence,  // items...
  kError,  // What could not be parsed: the names that it seems to declare, or a kWildcard if it may be any.

  kImport,         // "path"
  kJobParameter,   // "doc" parameter
  kLet,            // "doc" attributes, pattern, type?, value
  kVar,            // "doc" attributes, pattern, type?, value
  kRecord,         // "doc" attributes, name, fields (as parameters)
  kFunction,       // "doc" attributes, name, type parameters, parameters, result?, body?
  kAttribute,      // "name" argument...
  kParameter,      // name, type, default?
  kTypeParameter,  // "name" bounds...

  kNamedType,     // "name" arguments...
  kTupleType,     // parts...
  kFunctionType,  // parameters..., result

  // These are patterns as well as expressions.
  kName,      // "name"
  kWildcard,  //
  kInteger,   // "digits, with any sign"
  kFloat,     // "digits, with any sign"
  kBool,      // "true" or "false"
  kString,    // "value"
  kTuple,     // parts...
  kList,      // items...

  kCasePattern,   // "name" parts...
  kRestPattern,   //
  kTypedPattern,  // pattern, type

  kInterpolation,  // parts...
  kField,          // object, name
  kIndex,          // object, index
  kCall,           // callee, type arguments, arguments
  kMethodCall,     // name, type arguments, arguments (the receiver first)
  kNamedArgument,  // name, value
  kUnary,          // "operator" operand
  kBinary,         // "operator" left, right
  kAssign,         // "operator" place, value
  kLambda,         // parameters, body
  kBlock,          // statements...
  kIf,             // condition, then, otherwise?
  kMatch,          // subject, arms
  kArm,            // pattern, guard?, body
  kFor,            // pattern, collection, body
  kWhile,          // condition, body
  kBreak,          //
  kContinue,       //
  kReturn,         // value?
};

struct Node;
using Nodes = std::span<const Node* const>;

struct Node {
  Kind kind;
  std::uint32_t height;  // Of the tree below it, itself included.
  Span span;
  std::string_view text;
  Nodes children;

  /// The first `N` children, to be named by a structured binding.
  template <std::size_t N>
  [[nodiscard]] std::array<const Node*, N> parts() const {
    std::array<const Node*, N> result;
    std::copy_n(children.begin(), N, result.begin());
    return result;
  }
};

/// Owns nodes and their texts.
class Arena {
 public:
  Arena();
  ~Arena();

  /// Copies `text` and `children`.
  const Node* make(Kind kind, Span span, std::string_view text, Nodes children);

 private:
  struct Memory;
  std::unique_ptr<Memory> memory_;
};

/// The attribute of that name on a `let`, a `record` or a `fn`, if it has one.
const Node* find_attribute(const Node& declaration, std::string_view name);

/// The source of a `record`, or of a `fn` up to its body.
std::string_view heading_of(const Node& declaration);

/// One node a line, indented by depth.
std::string print(const Node& root);

}  // namespace pipec::ast
