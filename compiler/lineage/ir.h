// The compiler's intermediate form: a structured register machine over leaves (see rt::Type::Leaf).
//
// Tuples, records and Options exist only as lists of registers, so each field is used, moved or dropped by
// itself. A register may be assigned more than once, but only by kCopy. The lineage is part of the same form:
// an RDD operation is an instruction, and the functions that it runs are its regions, which read the
// registers around them.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "compiler/support/source.h"
#include "runtime/abi/type.h"

namespace pipec::ir {

using Reg = std::uint32_t;
using Regs = std::vector<Reg>;
using Label = std::uint32_t;

enum class Op : std::uint8_t {
  kNothing,
  kConstant,  // `number` (a Float's bits), or `text`. Zero for other References.
  kCopy,

  // On Ints, failing on overflow, or on Floats. A division's `number` is its divisor, if that is a constant.
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kRemainder,
  kNegate,

  kWrappingAdd,
  kWrappingSubtract,
  kWrappingMultiply,
  kIncrement,  // Adds one to a counter that is known not to overflow.
  kCarry,
  kAnd,
  kOr,
  kXor,
  kNot,
  kShiftLeft,
  kShiftRight,
  kShiftRightUnsigned,
  kTrailingZeros,
  kLeadingZeros,
  kToFloat,
  kTruncate,
  kReinterpret,
  kSpread,  // A Float in each lane of a vector, on which Float arithmetic works too.
  kMath,    // The function `text`.
  kSelect,  // condition, then, otherwise
  kRarely,  // The same Bool, which is seldom true.

  // On scalars. The first three follow IEEE 754, and the rest order Floats as keys.
  kLess,
  kLessOrEqual,
  kEqual,
  kKeyLess,
  kKeyEqual,
  kMin,
  kMax,
  kRank,       // Float, flip: see `rankOf` in stdlib/core.pipe.
  kLeastLane,  // lanes, flip, first, end: the first lane of least rank in that range.

  kLength,  // Of a List, a Map or a Set, or of a String in bytes.

  // Lists as the passes see them. `expand_lists` replaces these.
  kRange,       // start, end
  kGenerate,    // [length]: the List of what its region gives to `label`.
  kEmit,        // Gives one item or row to the kGenerate or kTransform of `label`.
  kForEach,     // list: runs its region for each item.
  kItem,        // list, index
  kCheckIndex,  // index, length

  // Memory. An optional last operand is the owner, which must live while the address is used.
  kItems,       // list: the address of its first item.
  kOffset,      // address, index: `number` words further for each index.
  kLoad,        // address, [owner]: a value of `type`, which stays there too.
  kTake,        // address, [owner]: moves the value out.
  kStore,       // address, leaves, [owner]: moves a value in, over one that needs no release.
  kBorrowList,  // address, length: a List of items that last as long as the code.
  kReserve,     // list, extra: the same List, unshared and with room for more.
  kSetLength,   // list, length
  kDetach,
  kFlags,  // The second word of a Reference.
  kRetain,
  kRelease,
  kKeepAlive,  // Uses its operands, so that they are not released before.
  kScratch,    // The address of `number` words on the stack.
  kData,       // The address of Module::data[number].

  kNative,  // Calls the symbol `text`.
  kCall,    // Calls Module::functions[number].

  kIf,     // condition: two regions.
  kBlock,  // A kExit of its `label` leaves it.
  kLoop,   // Repeats its region until something leaves it.
  kExit,
  kReturn,  // Only last in a function, or in a region of a kCombine.
  kUnreachable,

  // Lineage nodes that hold code. `outline_kernels` replaces these.
  kTransform,  // rdd: the regions of TransformPart.
  kCombine,    // rdd, partitions: the regions of CombinePart.
};

enum TransformPart : std::uint8_t { kStart, kStep, kFinish };
enum CombinePart : std::uint8_t { kCreate, kAddValue, kMerge };

/// What an instruction may do beyond giving its results.
struct Effects {
  bool fails = false;
  bool acts = false;    // Prints, counts, or works with the cluster or the world.
  bool writes = false;  // To memory.

  bool any() const { return fails || acts || writes; }
  Effects& operator|=(Effects other);
  bool operator==(const Effects&) const = default;
};

/// How one argument reaches a native. Operands and results are matched to these in order.
struct Passing {
  enum class Kind : std::uint8_t { kScalar, kType, kIn, kInOut, kOut, kSite, kReturned };
  Kind kind;
  const rt::Type* type = nullptr;
};

struct Instruction;

struct Region {
  Regs parameters;
  std::vector<Instruction> body;
};

struct Instruction {
  Op op = Op::kNothing;
  Regs results;
  Regs operands;
  std::vector<Region> regions;
  Label label = 0;
  std::int64_t number = 0;
  std::string text;
  const rt::Type* type = nullptr;
  Span site;

  std::vector<Passing> passing;  // Of a native.
  Effects effects;               // Of a native.
  std::string operation;         // Of a lineage node: the library functions that it stands for.
  bool is_cold = false;          // Of a loop: it goes over what an action gathered, one item a partition.
  bool is_piece = false;         // Of a block: it was cut out of its region, whose scope it shares.
  Regs state;                    // Of a kTransform: the registers that last from row to row.
  bool takes_columns = false;    // Of a kTransform: its input comes leaf by leaf.
  bool adds_by_merging = false;  // Of a kCombine: its states are its values, and one function folds both.
  bool is_exact = false;         // Of a kCombine: order and grouping cannot change its result.
};

struct Function {
  std::string name;
  Span site;
  Region region;
  std::vector<const rt::Type*> result_types;
  bool is_cold = false;                                             // It is not worth optimising.
  Effects effects = {.fails = true, .acts = true, .writes = true};  // See `summarize_effects`.
};

/// A constant structure of word-sized fields.
struct Data {
  struct FunctionAddress {
    std::size_t index;
  };
  struct DataAddress {
    std::size_t index;
  };
  std::vector<std::variant<std::int64_t, std::string, FunctionAddress, DataAddress>> fields;
};

struct Module {
  /// The type of a register that holds a machine address.
  static constexpr const rt::Type* kAddress = nullptr;

  std::vector<Function> functions;  // The first is the program.
  std::vector<Data> data;
  std::vector<const rt::Type*> register_types;
  Label label_count = 0;

  Reg new_register(const rt::Type* leaf_type);
  Regs new_registers(const rt::Type* type);
  Label new_label() { return ++label_count; }
  const rt::Type* type_of(Reg reg) const { return register_types[reg]; }
  bool is(Reg reg, rt::Kind kind) const { return type_of(reg) != kAddress && type_of(reg)->kind == kind; }
  bool is_reference(Reg reg) const { return type_of(reg) != kAddress && type_of(reg)->is_reference(); }
  /// The type of a List's items or an RDD's rows.
  const rt::Type* item_type(Reg reg) const { return type_of(reg)->parts[0]; }
};

const rt::Type* int_type();
const rt::Type* bool_type();
const rt::Type* float_type();
const rt::Type* string_type();
/// Of a register that holds rt::kLanes Floats.
const rt::Type* lanes_type();

/// Whether a Reference can hold other References.
bool is_deep(const rt::Type* reference);

std::string_view name_of(Op op);

bool calls_native(const Instruction& instruction, std::initializer_list<std::string_view> symbols);

/// Whether an instruction takes a few cycles on scalars, and is harmless on any operands but for an overflow.
bool is_cheap(const Module& module, const Instruction& instruction);

/// Visits each instruction before those within it.
void walk(const Region& region, const std::function<void(const Instruction&)>& visit);
void walk_and_edit(Region& region, const std::function<void(Instruction&)>& visit);
std::size_t size_of(const Region& region);

/// Of the instruction itself, not of its regions. A call may do anything.
Effects own_effects(const Module& module, const Instruction& instruction);
/// Of all that is in a region, and in the functions that it calls.
Effects effects_of(const Module& module, const Region& region);

/// Whether control may go on after an instruction, or reach the end of a region.
bool falls_through(const Instruction& instruction);
bool falls_through(const Region& region);

}  // namespace pipec::ir
