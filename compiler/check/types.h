// Making, unifying and describing types.
#pragma once

#include <deque>
#include <span>
#include <string>
#include <vector>

#include "compiler/check/typed_tree.h"

namespace pipec::check {

using typed::Type;
using typed::TypeKind;
using Types = std::vector<const Type*>;

/// What a type must allow. A set of these is their bitwise or.
enum Need : std::uint8_t {
  kNumber = 1,
  kKey = 2,
  kOrdered = 4,
  kData = 8,
  kAddable = 16,
  kFlat = 32,     // A record or a tuple of kCells: a row of CSV.
  kCell = 64,     // A kScalar, or an Option of one.
  kScalar = 128,  // A Bool, a number, a Date, a Timestamp or a String.
};

struct Generic : typed::TypeParameter {
  const Type* type = nullptr;
  const Type* element = nullptr;  // The U of a bound `Iterable[U]`.
  std::uint8_t needs = 0;         // Its bounds, and what its function's body turns out to ask of it.
};

/// The Generic of a kParameter.
Generic& generic_of(const Type* type);

constexpr std::size_t kMaxTypeSize = 10'000;
constexpr std::size_t kMaxTypeDepth = 100;

struct Extent {
  std::size_t size = 0;
  std::size_t depth = 0;

  [[nodiscard]] bool is_excessive() const { return size > kMaxTypeSize || depth > kMaxTypeDepth; }
};

struct RecordInfo : typed::Record {
  Extent extent;
};

/// Why a type variable was made, in the order in which unsettled ones are dealt with.
enum class Origin : std::uint8_t {
  kDiverging,  // Of `fail` or a jump, which become Unit if nothing else is asked of them.
  kEmptyValue,
  kLambdaParameter,
  kOther,
};

/// Owns types. Binding a variable overwrites it in place, so `kind` and `parts` are always up to date, and
/// nothing is left to substitute when inference ends.
class TypeStore {
 public:
  struct Variable : Type {
    Span span;
    Origin origin;
    Variable* leader;                // Of the variables that have been unified with it.
    std::vector<Variable*> members;  // Only in a leader.
  };

  /// A type that has no parts.
  static const Type* plain(TypeKind kind);
  const Type* make(TypeKind kind, Types parts);
  const Type* make(const typed::Record& record);
  const Type* make(const Generic& generic);
  const Type* fresh(Span span, Origin origin = Origin::kOther);

  /// Makes two types the same. kError agrees with everything. On failure some variables may have been bound.
  bool unify(const Type* a, const Type* b);
  const Type* substitute(const Type* type, std::span<Generic* const> generics, const Types& arguments);

  /// Variables in the order of their making; the checker removes those that it has settled.
  std::vector<Variable*>& open_variables() { return open_; }

 private:
  static bool bind(const Type* variable, const Type* target);

  std::deque<Type> types_;
  std::deque<Variable> variables_;
  std::vector<Variable*> open_;
};

/// Whether `actual` could be `pattern`, in which `wildcards` stand for anything within their bounds. Binds
/// nothing.
bool could_match(const Type* pattern, const Type* actual, std::span<Generic* const> wildcards = {});

bool is_number(const Type* type);
bool can_be_added(const Type* type);
/// Whether the type or any part of it, the fields of records included, is of that kind.
bool holds(const Type* type, TypeKind kind);
/// The type or the first part of it that is of that kind, or null.
const Type* find_part(const Type* type, TypeKind kind);

/// Counts the parts of a type, and stops once they are past the limits.
Extent measure(const Type* type);

}  // namespace pipec::check
