#include "compiler/optimize/row_folds.h"

#include <algorithm>
#include <span>

#include "compiler/optimize/usage.h"

namespace pipec::ir {
namespace {

/// An instruction, with its extent in the function.
struct Enclosing {
  Instruction* instruction;
  Usage::Position first;
  Usage::Position last;

  bool contains(const Usage::Mention& mention) const {
    return mention.position >= first && mention.position <= last;
  }
};

bool works_on_lanes(const Instruction& instruction) {
  constexpr Op kOps[] = {Op::kCopy,   Op::kAdd,    Op::kSubtract, Op::kMultiply,
                         Op::kDivide, Op::kNegate, Op::kMin,      Op::kMax};
  if (instruction.op == Op::kMath) return instruction.text == "sqrt" || instruction.text == "fabs";
  return std::ranges::contains(kOps, instruction.op);
}

class RowFoldFinder {
 public:
  RowFoldFinder(Module& module, Region& region) : module_(module), usage_(region) { visit(region); }

  std::vector<RowFold> candidates;

 private:
  void visit(Region& region) {
    for (Instruction& instruction : region.body) {
      const Enclosing here{&instruction, position_ + 1, usage_.end_of(position_ + 1)};
      ++position_;
      const bool is_loop_block = instruction.op == Op::kBlock && instruction.regions[0].body.size() == 1 &&
                                 instruction.regions[0].body[0].op == Op::kLoop;
      if (is_loop_block && loops_.size() >= 2 && loops_.back().instruction->op == Op::kLoop &&
          consider(here)) {
        position_ = here.last;
        continue;
      }

      const bool repeats =
          instruction.op == Op::kLoop || instruction.op == Op::kTransform || instruction.op == Op::kCombine;
      if (repeats) loops_.push_back(here);
      for (Region& inner : instruction.regions) visit(inner);
      if (repeats) loops_.pop_back();
    }
  }

  bool consider(const Enclosing& fold) {
    RowFold candidate{.fold = fold.instruction, .outer = loops_.back().instruction};
    if (!find_row(fold, candidate) || !find_varying(candidate)) return false;
    const auto repeat = std::ranges::find_if(
        loops_, [&](const Enclosing& loop) { return is_fixed_in(loop, candidate.matrix); });
    if (loops_.end() - repeat < 2) return false;
    candidate.repeat = repeat->instruction;

    bool is_sound = true;
    walk(fold.instruction->regions[0], [&](const Instruction& instruction) {
      for (const Reg operand : instruction.operands) {
        is_sound &= candidate.assigned.contains(operand) || operand == candidate.row ||
                    is_uniform(operand, candidate);
      }
    });
    for (const Reg reg : candidate.assigned) is_sound &= accept_assigned(reg, fold, candidate);
    std::ranges::sort(candidate.variables);
    if (!is_sound) return false;
    candidate.search = as_search(candidate);
    candidates.push_back(std::move(candidate));
    return true;
  }

  /// Finds the one List of Floats that the fold reads and that is an item of another List.
  bool find_row(const Enclosing& fold, RowFold& candidate) const {
    const Instruction* row = nullptr;
    walk(fold.instruction->regions[0], [&](const Instruction& item) {
      if (item.op != Op::kItem || module_.item_type(item.operands[0]) != float_type()) return;
      const Instruction* source = usage_.definition(item.operands[0], Op::kItem);
      const bool is_row =
          source != nullptr && source->results.size() == 1 && !is_fixed_in(loops_.back(), item.operands[0]);
      if (is_row) row = source;
    });
    if (row == nullptr || fold.contains(usage_.of(row->results[0]).assignments[0])) return false;
    candidate.row = row->results[0];
    candidate.matrix = row->operands[0];
    candidate.row_index = row->operands[1];
    return usage_.definition(candidate.row_index, Op::kCopy) != nullptr;  // Of the outer loop's counter.
  }

  /// Gives false if the fold does something with a row's numbers that lanes cannot, or has an effect.
  bool find_varying(RowFold& candidate) const {
    const Region& body = candidate.fold->regions[0];
    std::unordered_set<Label> blocks = {candidate.fold->label};
    bool is_possible = true;
    for (std::size_t known = SIZE_MAX; known != candidate.varying.size();) {
      known = candidate.varying.size();
      walk(body, [&](const Instruction& instruction) {
        candidate.assigned.insert_range(instruction.results);
        const bool reads_row = std::ranges::contains(instruction.operands, candidate.row);
        const bool varies = std::ranges::any_of(instruction.operands,
                                                [&](Reg reg) { return candidate.varying.contains(reg); });
        if (varies || (reads_row && instruction.op == Op::kItem))
          candidate.varying.insert_range(instruction.results);

        if (instruction.op == Op::kBlock) blocks.insert(instruction.label);
        const Effects effects = own_effects(module_, instruction);
        is_possible &= !effects.acts && !effects.writes && instruction.op != Op::kEmit &&
                       (!varies || works_on_lanes(instruction));
        is_possible &= !reads_row || instruction.op == Op::kItem || instruction.op == Op::kLength;
        is_possible &= instruction.op != Op::kExit || blocks.contains(instruction.label);
      });
    }
    return is_possible;
  }

  /// A variable that lasts beyond the fold must start the same for each row, and only Floats come out of it.
  bool accept_assigned(Reg reg, const Enclosing& fold, RowFold& candidate) const {
    const Usage::Register& mentions = usage_.of(reg);
    const auto is_outside = [&](const Usage::Mention& mention) { return !fold.contains(mention); };
    const bool is_used_outside = std::ranges::any_of(mentions.uses, is_outside);
    const auto outside = std::ranges::count_if(mentions.assignments, is_outside);
    if (outside == 0) return !is_used_outside;

    const Usage::Mention& start = mentions.assignments.front();
    candidate.variables.push_back(reg);
    return outside == 1 && start.position < fold.first && loops_.back().contains(start) &&
           start.instruction->op == Op::kCopy && is_uniform(start.instruction->operands[0], candidate) &&
           (!is_used_outside || candidate.varying.contains(reg));
  }

  /// The loop must be the counter's test, work with no effect but on its own registers, the fold, the rank of
  /// the fold's sum, the `if` that keeps the best row, and the counter's step.
  std::optional<RowFold::Search> as_search(const RowFold& candidate) const {
    constexpr std::size_t kHead = 3;
    constexpr std::size_t kTail = 6;
    std::vector<Instruction>& body = candidate.outer->regions[0].body;
    if (body.size() <= kHead + kTail || body[0].results != Regs{candidate.row_index} ||
        body[1].op != Op::kLess)
      return std::nullopt;
    const Instruction& rank = body[body.size() - kTail];
    const bool is_counted =
        body.back().results == body[0].operands && body[body.size() - 2].op == Op::kIncrement;
    if (!is_counted || rank.op != Op::kRank || !is_fixed_in(loops_.back(), rank.operands[1]))
      return std::nullopt;

    const Instruction* sum = usage_.definition(rank.operands[0], Op::kCopy);
    const auto varies = [&](Reg reg) { return candidate.varying.contains(reg); };
    if (sum == nullptr || !varies(sum->operands[0]) ||
        std::ranges::count_if(candidate.variables, varies) != 1)
      return std::nullopt;

    bool has_fold = false;
    for (const Instruction& instruction : std::span(body).subspan(kHead, body.size() - kHead - kTail)) {
      has_fold |= &instruction == candidate.fold;
      if (&instruction != candidate.fold && !is_skippable(instruction, candidate)) return std::nullopt;
    }
    return has_fold ? std::optional(RowFold::Search{rank.operands[1], body[1].operands[1], &body.back()})
                    : std::nullopt;
  }

  bool is_skippable(const Instruction& instruction, const RowFold& candidate) const {
    if (instruction.op == Op::kCheckIndex) {
      const Instruction* length = usage_.definition(instruction.operands[1], Op::kLength);
      return instruction.operands[0] == candidate.row_index && length != nullptr &&
             length->operands[0] == candidate.matrix;
    }
    const auto is_own = [&](Reg reg) { return loops_.back().contains(usage_.of(reg).assignments.front()); };
    return instruction.regions.empty() && !instruction.results.empty() &&
           !own_effects(module_, instruction).any() && std::ranges::all_of(instruction.results, is_own);
  }

  bool is_fixed_in(const Enclosing& loop, Reg reg) const {
    return std::ranges::none_of(usage_.of(reg).assignments,
                                [&](const Usage::Mention& mention) { return loop.contains(mention); });
  }

  /// Whether it is the same for every row, given that the rows are equally long.
  bool is_uniform(Reg reg, const RowFold& candidate) const {
    if (is_fixed_in(loops_.back(), reg)) return true;
    if (!usage_.is_assigned_once(reg)) return false;
    const Instruction& source = *usage_.of(reg).assignments[0].instruction;
    if (source.op == Op::kLength && source.operands[0] == candidate.row) return true;
    const bool is_computed = source.op <= Op::kLength || source.op == Op::kItem;
    return is_computed &&
           std::ranges::all_of(source.operands, [&](Reg operand) { return is_uniform(operand, candidate); });
  }

  Module& module_;
  const Usage usage_;
  std::vector<Enclosing> loops_;
  Usage::Position position_ = 0;
};

}  // namespace

std::vector<RowFold> find_row_folds(Module& module, Region& region) {
  return RowFoldFinder(module, region).candidates;
}

}  // namespace pipec::ir
