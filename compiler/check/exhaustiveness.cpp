// Maranget's method: split a matrix of patterns by the shapes that its first column can take, until a shape
// is left with no row.
#include "compiler/check/exhaustiveness.h"

#include <algorithm>
#include <optional>

namespace pipec::check {
namespace {

using typed::Pattern;
using Form = Pattern::Kind;
/// Its first column is at the back. A null pattern matches anything.
using Row = std::vector<const Pattern*>;
/// A value for each column, the first at the back.
using Witness = std::vector<std::string>;

constexpr std::size_t kMaxCells = 20'000'000;

/// One form that a value can have, with `arity` parts.
struct Shape {
  Form kind;
  std::size_t arity = 0;
  bool flag = false;  // A Bool's value, or that a List may be longer.
};

bool matches_anything(const Pattern* pattern) {
  return pattern == nullptr || pattern->kind == Form::kIgnore || pattern->kind == Form::kBind;
}

/// All shapes of the first column; none if its patterns do not tell them apart or they are countless.
std::vector<Shape> shapes_of(const std::vector<Row>& rows) {
  std::optional<std::size_t> longest_list;
  for (const Row& row : rows) {
    const Pattern* head = row.back();
    if (matches_anything(head)) continue;
    if (head->kind == Form::kTuple) return {{Form::kTuple, head->parts.size()}};
    if (head->kind == Form::kSome || head->kind == Form::kNone) return {{Form::kNone}, {Form::kSome, 1}};
    if (head->type->kind == typed::TypeKind::kBool)
      return {{Form::kLiteral, 0, false}, {Form::kLiteral, 0, true}};
    if (head->kind == Form::kList) longest_list = std::max(longest_list.value_or(0), head->parts.size());
  }
  std::vector<Shape> shapes;
  for (std::size_t length = 0; longest_list && length <= *longest_list + 1; ++length) {
    shapes.push_back({Form::kList, length, length > *longest_list});
  }
  return shapes;
}

bool admits(const Pattern& pattern, const Shape& shape) {
  if (pattern.kind != shape.kind) return false;
  if (shape.kind == Form::kLiteral) {
    return (std::get<std::int64_t>(std::get<typed::Literal>(pattern.literal->node).value) != 0) == shape.flag;
  }
  return pattern.has_rest ? pattern.parts.size() <= shape.arity : pattern.parts.size() == shape.arity;
}

/// The rows that admit the shape, each with its first column replaced by the shape's parts. With no shape,
/// the rows that admit anything.
std::vector<Row> specialise(const std::vector<Row>& rows, const Shape* shape) {
  std::vector<Row> result;
  for (const Row& row : rows) {
    const Pattern* head = matches_anything(row.back()) ? nullptr : row.back();
    if (head != nullptr && (shape == nullptr || !admits(*head, *shape))) continue;
    Row& rest = result.emplace_back(row.begin(), row.end() - 1);
    for (std::size_t i = shape != nullptr ? shape->arity : 0; i-- > 0;) {
      rest.push_back(head != nullptr && i < head->parts.size() ? head->parts[i] : nullptr);
    }
  }
  return result;
}

/// Replaces the witnesses of a shape's parts by that of the whole.
void assemble(const Shape& shape, Witness& witness) {
  std::string parts;
  for (std::size_t i = 0; i < shape.arity; ++i) {
    parts += (i > 0 ? ", " : "") + witness.back();
    witness.pop_back();
  }
  switch (shape.kind) {
    case Form::kTuple:
      return witness.push_back("(" + parts + ")");
    case Form::kSome:
      return witness.push_back("Some(" + parts + ")");
    case Form::kList:
      return witness.push_back("[" + parts + (shape.flag ? ", ..]" : "]"));
    default:
      witness.emplace_back(shape.kind == Form::kNone ? "None" : shape.flag ? "true" : "false");
  }
}

class Search {
 public:
  std::optional<Witness> find_missing(const std::vector<Row>& rows, std::size_t columns) {
    if (rows.empty()) return Witness(columns, "_");
    cells_ += rows.size() * columns;
    const auto is_catch_all = [](const Row& row) { return std::ranges::all_of(row, matches_anything); };
    if (gave_up() || std::ranges::any_of(rows, is_catch_all)) return std::nullopt;

    const std::vector<Shape> shapes = shapes_of(rows);
    if (shapes.empty()) {
      std::optional<Witness> witness = find_missing(specialise(rows, nullptr), columns - 1);
      if (witness) witness->emplace_back("_");
      return witness;
    }
    for (const Shape& shape : shapes) {
      std::optional<Witness> witness = find_missing(specialise(rows, &shape), columns - 1 + shape.arity);
      if (witness) assemble(shape, *witness);
      if (witness || gave_up()) return witness;
    }
    return std::nullopt;
  }

  [[nodiscard]] bool gave_up() const { return cells_ > kMaxCells; }

 private:
  std::size_t cells_ = 0;
};

}  // namespace

Coverage find_coverage(const std::vector<const Pattern*>& patterns) {
  std::vector<Row> rows;
  rows.reserve(patterns.size());
  for (const Pattern* pattern : patterns) rows.push_back({pattern});
  Search search;
  if (const std::optional<Witness> witness = search.find_missing(rows, 1))
    return {Coverage::Verdict::kIncomplete, witness->front()};
  return {search.gave_up() ? Coverage::Verdict::kTooComplex : Coverage::Verdict::kComplete};
}

}  // namespace pipec::check
