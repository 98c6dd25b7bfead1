#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "compiler/lineage/ir.h"

namespace pipec::ir {

/// Where each register of a function is assigned and used. A position counts instructions in the order of
/// `walk`. The pointers hold as long as no instruction is added or removed.
class Usage {
 public:
  using Position = std::uint32_t;

  struct Mention {
    Instruction* instruction;  // For a parameter, the owner of its region: null in the outermost.
    Position position;
    Position scope;  // The position of the innermost instruction that runs it repeatedly, or 0.
  };

  struct Register {
    std::vector<Mention> assignments;
    std::vector<Mention> uses;
    /// Where it is last needed. A use within a loop that it was assigned before lasts to the loop's end.
    Position last_use = 0;
    bool is_parameter = false;
  };

  explicit Usage(Region& region);

  const Register& of(Reg reg) const;
  bool is_assigned_once(Reg reg) const { return of(reg).assignments.size() == 1; }
  /// The instruction that gives the register its only value, if that is an `op`.
  Instruction* definition(Reg reg, Op op) const;
  /// The `op` that makes the instruction's first operand for it alone, and just as often as it runs.
  Instruction* only_producer(const Instruction& consumer, Op op) const;
  /// The same for a call to one of these natives.
  Instruction* only_producer(const Instruction& consumer,
                             std::initializer_list<std::string_view> natives) const;
  /// Whether a register is made anew each time that `result` is. If not, a loop may be reusing it.
  bool is_made_for(Reg reg, Reg result) const;
  /// The position of the last instruction within the one at `position`.
  Position end_of(Position position) const { return ends_[position]; }
  /// Whether the register is assigned after `from` and before `to`.
  bool is_assigned_between(Reg reg, Position from, Position to) const;

 private:
  void scan(Region& region, Instruction* owner);
  Position measure(const Region& region, Position position);
  void use(Reg reg, Mention mention);

  std::unordered_map<Reg, Register> registers_;
  std::vector<Position> ends_;
  std::vector<Position> open_loops_;
  Position position_ = 0;
};

/// The registers that regions read and do not themselves assign, in order of first use.
Regs free_registers(const std::vector<Region>& regions);

/// Replaces operands, following chains of replacements.
void substitute(Region& region, const std::unordered_map<Reg, Reg>& replacements);

/// A copy in which all the labels and registers that the region declares are new. A register is the region's
/// own if `is_own` says so.
Region cloned(Module& module, const Region& region, const std::function<bool(Reg)>& is_own);

/// A copy with new registers for all that the region assigns, but for those that `is_shared` with the code
/// around it.
Region cloned_with_own_registers(Module& module, const Region& region,
                                 const std::function<bool(Reg)>& is_shared = nullptr);

/// Whether nothing within the instruction jumps out of it.
bool is_closed(const Instruction& instruction);

std::size_t count_jumps(const Region& region, Op op, Label label);

}  // namespace pipec::ir
