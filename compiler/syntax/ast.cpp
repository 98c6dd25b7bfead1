#include "compiler/syntax/ast.h"

#include <fmt/format.h>

#include <memory_resource>

namespace pipec::ast {
namespace {

constexpr std::array kKindNames = {"file",          "sequence",
                                   "error",         "import",
                                   "job-parameter", "let",
                                   "var",           "record",
                                   "function",      "attribute",
                                   "parameter",     "type-parameter",
                                   "named-type",    "tuple-type",
                                   "function-type", "name",
                                   "wildcard",      "integer",
                                   "float",         "bool",
                                   "string",        "tuple",
                                   "list",          "case-pattern",
                                   "rest-pattern",  "typed-pattern",
                                   "interpolation", "field",
                                   "index",         "call",
                                   "method-call",   "named-argument",
                                   "unary",         "binary",
                                   "assign",        "lambda",
                                   "block",         "if",
                                   "match",         "arm",
                                   "for",           "while",
                                   "break",         "continue",
                                   "return"};
static_assert(kKindNames.size() == static_cast<std::size_t>(Kind::kReturn) + 1);

void print_node(const Node* node, std::size_t depth, std::string& out) {
  if (node == nullptr) return;
  if (node->kind == Kind::kSequence) {
    for (const Node* item : node->children) print_node(item, depth, out);
    return;
  }
  out.append(2 * depth, ' ');
  out += kKindNames[static_cast<std::size_t>(node->kind)];
  if (!node->text.empty() || node->kind == Kind::kString) out += fmt::format(" {:?}", node->text);
  out += '\n';
  for (const Node* child : node->children) print_node(child, depth + 1, out);
}

}  // namespace

struct Arena::Memory {
  std::pmr::monotonic_buffer_resource buffer;
  std::pmr::polymorphic_allocator<> allocator{&buffer};

  template <typename T>
  std::span<const T> copy(std::span<const T> items) {
    if (items.empty()) return {};
    T* copies = allocator.allocate_object<T>(items.size());
    std::uninitialized_copy(items.begin(), items.end(), copies);
    return {copies, items.size()};
  }
};

Arena::Arena() : memory_(std::make_unique<Memory>()) {}
Arena::~Arena() = default;

const Node* Arena::make(Kind kind, Span span, std::string_view text, Nodes children) {
  std::uint32_t tallest = 0;
  for (const Node* child : children) {
    if (child != nullptr) tallest = std::max(tallest, child->height);
  }
  const std::string_view own_text(memory_->copy<char>(text));
  return memory_->allocator.new_object<Node>(kind, tallest + 1, span, own_text, memory_->copy(children));
}

const Node* find_attribute(const Node& declaration, std::string_view name) {
  for (const Node* attribute : declaration.children[0]->children) {
    if (attribute->text == name) return attribute;
  }
  return nullptr;
}

std::string_view heading_of(const Node& declaration) {
  if (declaration.kind != Kind::kFunction) return text_of(declaration.span);
  const auto [attributes, name, generics, parameters, result, body] = declaration.parts<6>();
  return text_of({declaration.span.file, declaration.span.begin, parameters->span.end});
}

std::string print(const Node& root) {
  std::string out;
  print_node(&root, 0, out);
  return out;
}

}  // namespace pipec::ast
