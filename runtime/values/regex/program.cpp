#include "runtime/values/regex/program.h"

#include <algorithm>
#include <span>
#include <utility>

#include "runtime/values/utf8.h"

namespace pipec::rt::regex {
namespace {

using Op = Instruction::Op;

constexpr std::size_t kMostInstructions = 2000;

bool may_be_empty(const Node& node) {
  switch (node.kind) {
    case Node::Kind::kLiteral:
    case Node::Kind::kSet:
      return false;
    case Node::Kind::kChoice:
      return std::ranges::any_of(node.parts, may_be_empty);
    default:
      return node.least == 0 || std::ranges::all_of(node.parts, may_be_empty);
  }
}

bool repeats_what_may_be_empty(const Node& node) {
  return (node.most > 1 && may_be_empty(node.parts[0])) ||
         std::ranges::any_of(node.parts, repeats_what_may_be_empty);
}

/// The longest literal that every match holds.
std::string_view required_literal(const Node& node) {
  if (node.kind == Node::Kind::kChoice || node.least == 0) return {};
  std::string_view longest = node.literal;
  for (const Node& part : node.parts) {
    if (const std::string_view inner = required_literal(part); inner.size() > longest.size()) longest = inner;
  }
  return longest;
}

/// What every match begins with.
const Node& first_node(const Node& node) {
  const bool descends = node.kind == Node::Kind::kSequence || node.kind == Node::Kind::kGroup;
  return descends && !node.parts.empty() ? first_node(node.parts[0]) : node;
}

/// The characters that a node matches, if it matches just one.
std::shared_ptr<CharacterSet> single_character(const Node& node) {
  if (node.kind == Node::Kind::kSet) return std::make_shared<CharacterSet>(node.set);
  if (node.kind != Node::Kind::kLiteral || count_characters(node.literal) != 1) return nullptr;
  auto set = std::make_shared<CharacterSet>();
  set->add(first_character(node.literal).code_point, first_character(node.literal).code_point);
  return set;
}

class Emitter {
 public:
  explicit Emitter(bool saves_groups) : saves_groups_(saves_groups) {}

  void node(const Node& node) {
    if (is_too_big()) return;
    switch (node.kind) {
      case Node::Kind::kLiteral:
        return literal(node.literal);
      case Node::Kind::kSet:
        return run(single_character(node), 1, 1);
      case Node::Kind::kBoundary:
        add({.op = Op::kBoundary, .boundary = node.boundary});
        return;
      case Node::Kind::kChoice:
        return choice(node.parts);
      case Node::Kind::kRepeat:
        return repeat(node);
      case Node::Kind::kGroup:
        if (saves_groups_) add({.op = Op::kSave, .slot = 2 * node.group});
        this->node(node.parts[0]);
        if (saves_groups_) add({.op = Op::kSave, .slot = 2 * node.group + 1});
        return;
      case Node::Kind::kSequence:
        for (const Node& part : node.parts) this->node(part);
    }
  }

  bool is_too_big() const { return code_.size() > kMostInstructions; }

  std::vector<Instruction> finish() {
    add({.op = Op::kMatch});
    return std::move(code_);
  }

 private:
  int add(Instruction instruction) {
    instruction.prefix = std::exchange(pending_, {});
    code_.push_back(std::move(instruction));
    return static_cast<int>(code_.size()) - 1;
  }

  /// A place that can be jumped to.
  int label() {
    if (pending_.size > 0) add({.op = Op::kLiteral});
    return static_cast<int>(code_.size());
  }

  void literal(std::string_view bytes) {
    for (const char byte : bytes) {
      if (pending_.size == sizeof(Word)) label();
      pending_.bytes |= Word{static_cast<unsigned char>(byte)} << (8 * pending_.size);
      pending_.mask |= Word{0xff} << (8 * pending_.size++);
    }
  }

  void run(const std::shared_ptr<CharacterSet>& set, int least, int most) {
    add({.op = Op::kRun,
         .takes_any_past_ascii = set->contains_all_past_ascii(),
         .least = least,
         .most = most,
         .bytes = set->first_bytes(),
         .set = set});
  }

  void jump_back(int target) {
    const int jump = add({.op = Op::kJump});
    code_[jump].first = target - jump;
  }

  /// Makes a split choose between what follows it and `elsewhere`.
  void aim(int split, int elsewhere, bool prefers_elsewhere) {
    code_[split].first = prefers_elsewhere ? elsewhere - split : 1;
    code_[split].second = prefers_elsewhere ? 1 : elsewhere - split;
  }

  void choice(const std::vector<Node>& parts) {
    std::vector<int> exits;
    for (std::size_t i = 0; i + 1 < parts.size(); ++i) {
      const int split = add({.op = Op::kSplit});
      node(parts[i]);
      exits.push_back(add({.op = Op::kJump}));
      aim(split, label(), false);
    }
    node(parts.back());
    const int end = label();
    for (const int exit : exits) code_[exit].first = end - exit;
  }

  void repeat(const Node& repeat) {
    const Node& part = repeat.parts[0];
    const std::shared_ptr<CharacterSet> set = single_character(part);
    if (set && (!repeat.is_lazy || repeat.least == repeat.most)) return run(set, repeat.least, repeat.most);
    for (int i = 0; i < repeat.least; ++i) node(part);
    std::vector<int> splits;
    if (repeat.most == kUnbounded) {
      const int loop = label();
      if (set) add({.op = Op::kLazySkip, .bytes = set->first_bytes()});
      splits.push_back(add({.op = Op::kSplit}));
      node(part);
      jump_back(loop);
    } else {
      for (int i = repeat.least; i < repeat.most; ++i) {
        splits.push_back(add({.op = Op::kSplit}));
        node(part);
      }
    }
    const int end = label();
    for (const int split : splits) aim(split, end, repeat.is_lazy);
  }

  bool saves_groups_;
  std::vector<Instruction> code_;
  Instruction::Prefix pending_;
};

Lookahead either(Lookahead one, const Lookahead& other) {
  one.bytes.add(other.bytes);
  one.at_end |= other.at_end;
  return one;
}

/// From the lookaheads of the instructions that may follow.
Lookahead lookahead_of(const Instruction* instruction) {
  Lookahead result;
  if (instruction->prefix.size > 0) {
    result.bytes.add(static_cast<char>(instruction->prefix.bytes));
    return result;
  }
  switch (instruction->op) {
    case Op::kMatch:
      return {ByteSet::all(), true};
    case Op::kJump:
      return instruction[instruction->first].lookahead;
    case Op::kSplit:
      return either(instruction[instruction->first].lookahead, instruction[instruction->second].lookahead);
    case Op::kRun:
      return either({instruction->bytes}, instruction->least == 0 ? instruction[1].lookahead : result);
    case Op::kBoundary:
      if (instruction->boundary == Boundary::kLineEnd) result.bytes.add('\n');
      result.at_end = true;
      if (instruction->boundary == Boundary::kLineEnd || instruction->boundary == Boundary::kTextEnd)
        return result;
      [[fallthrough]];
    default:
      return instruction[1].lookahead;
  }
}

/// Finds the choices that the next byte settles, so that the matcher need not be able to return to them.
void analyse(std::vector<Instruction>& code) {
  // A loop's body is never empty, so the first pass gets every loop's head right, and the second the jumps to
  // it.
  for (int pass = 0; pass < 2; ++pass) {
    for (std::size_t i = code.size(); i-- > 0;) code[i].lookahead = lookahead_of(&code[i]);
  }
  for (std::size_t i = 0; i < code.size(); ++i) {
    Instruction& instruction = code[i];
    if (instruction.op == Op::kRun) {
      instruction.gives_back =
          instruction.least < instruction.most && instruction.bytes.overlaps(code[i + 1].lookahead.bytes);
    } else if (instruction.op == Op::kLazySkip) {
      instruction.bytes.remove(code[i + 1 + code[i + 1].first].lookahead.bytes);
    }
  }
}

/// Follows every path from an instruction for as many characters as a Filter holds.
class FilterFinder {
 public:
  FilterFinder(const std::vector<Instruction>& code, Filter& filter)
      : code_(code), filter_(filter), seen_(code.size()) {}

  void visit(std::size_t at, std::size_t depth) {
    if (depth >= filter_.size || std::exchange(seen_[at][depth], true)) return;
    const Instruction& instruction = code_[at];
    for (std::size_t i = 0; i < instruction.prefix.size && depth < filter_.size; ++i) {
      filter_.sets[depth++].add(static_cast<char>(instruction.prefix.bytes >> (8 * i)));
    }
    switch (instruction.op) {
      case Op::kMatch:
        filter_.size = std::min(filter_.size, depth);
        return;
      case Op::kSplit:
        visit(at + instruction.second, depth);
        [[fallthrough]];
      case Op::kJump:
        return visit(at + instruction.first, depth);
      case Op::kRun:
        for (int count = 0; count <= instruction.most && depth < filter_.size; ++count, ++depth) {
          if (count < instruction.most) filter_.sets[depth].add(instruction.bytes);
          if (count >= instruction.least) visit(at + 1, depth);
        }
        return;
      default:
        // A Filter lets anything pass beyond the end of the text.
        if (instruction.op != Op::kBoundary || instruction.boundary != Boundary::kTextEnd)
          visit(at + 1, depth);
    }
  }

 private:
  const std::vector<Instruction>& code_;
  Filter& filter_;
  std::vector<std::array<bool, Filter::kMostSets>> seen_;
};

void add_branch(BranchFilter& branches, const Filter& branch, std::uint8_t bit) {
  for (std::size_t i = 0; i < Filter::kMostSets; ++i) {
    for (int byte = 0; byte < 256; ++byte) {
      if (i < branch.size && !branch.sets[i].contains(static_cast<char>(byte))) continue;
      branches.bytes[i].low[byte & 15] |= bit;
      branches.bytes[i].high[byte >> 4] |= bit;
    }
  }
}

/// Nothing if a branch may be empty, may begin past ASCII, or may pass because the text ends.
std::optional<BranchFilter> filter_branches(const std::vector<Instruction>& code, std::size_t at) {
  const auto is_choice = [&] {
    return code[at].op == Op::kSplit && code[at].prefix.size == 0 && code[at].first == 1;
  };
  const auto is_text_end = [](const Instruction& it) {
    return it.op == Op::kBoundary && it.boundary == Boundary::kTextEnd;
  };
  if (!is_choice() || std::ranges::any_of(code, is_text_end)) return std::nullopt;
  BranchFilter branches;
  for (int count = 0;; ++count, at += code[at].second) {
    Filter branch;
    FilterFinder(code, branch).visit(is_choice() ? at + 1 : at, 0);
    if (branch.size == 0 || std::ranges::any_of(branch.sets, &ByteSet::past_ascii)) return std::nullopt;
    add_branch(branches, branch, 1 << count % 8);
    if (!is_choice()) return branches;
  }
}

/// Whether the code is just one set of characters after another, so many in all.
bool is_sequence_of_sets(const std::vector<Instruction>& code, std::size_t length) {
  std::size_t total = 0;
  for (const Instruction& instruction : code) {
    const bool is_fixed_run = instruction.op == Op::kRun && instruction.least == instruction.most;
    if (!is_fixed_run && instruction.op != Op::kMatch) return false;
    total += instruction.prefix.size + instruction.least;
  }
  return total == length;
}

void plan_search(Program& program) {
  const std::vector<Instruction>& code = program.instructions;
  std::size_t at = 0;
  while (code[at].op == Op::kSave && code[at].prefix.size == 0) ++at;
  if (code[at].op == Op::kRun && code[at].prefix.size == 0 && code[at].most == kUnbounded) {
    program.leading_run = code[at].bytes;
    program.filters_end_of_run = code[at].least > 0;
  }
  Filter& filter = program.filter;
  if (program.filters_end_of_run) {
    filter.sets[0] = code[at].bytes;
    FilterFinder(code, filter).visit(at + 1, 1);
  } else {
    FilterFinder(code, filter).visit(0, 0);
  }
  filter.past_ascii = std::ranges::any_of(filter.sets, &ByteSet::past_ascii);
  program.filter_is_exact = !filter.past_ascii && !program.begins_with_required && program.group_count == 0 &&
                            is_sequence_of_sets(code, filter.size);
  program.branch_filter = filter_branches(code, at);

  // A search for one byte that the filter has asked for already would only take time.
  ByteSet required;
  for (const char byte : program.required) required.add(byte);
  const auto asks_for_it = [&](const ByteSet& set) { return set.rows == required.rows; };
  if (program.required.size() == 1 &&
      std::ranges::any_of(std::span(filter.sets).first(filter.size), asks_for_it)) {
    program.required.clear();
  }
}

}  // namespace

std::optional<Program> compile(const Syntax& syntax, bool whole) {
  if (repeats_what_may_be_empty(syntax.root)) return std::nullopt;
  Emitter emitter(!whole);
  emitter.node(syntax.root);
  if (whole) emitter.node({.kind = Node::Kind::kBoundary, .boundary = Boundary::kTextEnd});
  if (emitter.is_too_big()) return std::nullopt;

  Program program{.instructions = emitter.finish(), .group_count = whole ? 0 : syntax.group_count};
  analyse(program.instructions);
  const Node& first = first_node(syntax.root);
  program.is_anchored =
      whole || (first.kind == Node::Kind::kBoundary && first.boundary == Boundary::kTextStart);
  program.begins_with_required = first.literal.size() >= 2;
  program.required = program.begins_with_required ? first.literal : required_literal(syntax.root);
  plan_search(program);
  return program;
}

}  // namespace pipec::rt::regex
