#include <algorithm>
#include <optional>
#include <span>

#include "compiler/lineage/builder.h"
#include "compiler/optimize/passes.h"
#include "compiler/optimize/usage.h"

namespace pipec::ir {
namespace {

using Path = std::vector<std::size_t>;

/// The values of one input of a wide native, which takes pairs and only carries their second halves along.
struct Payload {
  std::size_t operand;
  std::size_t type_argument;
  Path path;  // The fields of an output row that lead to it, or to the List or Option of it.
  bool is_listed = false;
};

const std::vector<Payload>& payloads_of(const Instruction& node) {
  static const std::unordered_map<std::string_view, std::vector<Payload>> kPayloads = {
      {"pipe_rdd_join", {{0, 1, {1, 0}}, {1, 2, {1, 1}}}},
      {"pipe_rdd_cogroup", {{0, 1, {1, 0}, true}, {1, 2, {1, 1}, true}}},
      {"pipe_rdd_group", {{0, 1, {1}, true}}},
      {"pipe_rdd_anti_join", {{0, 1, {1}}}},
      {"pipe_rdd_hash_partition", {{0, 1, {1}}}},
      {"pipe_rdd_sort", {{0, 1, {}}}},
      {"pipe_rdd_sort_pairs", {{0, 1, {1}}}},
      {"pipe_rdd_place", {{0, 0, {}}}},
  };
  static const std::vector<Payload> kNone;
  const auto found = kPayloads.find(node.text);
  return node.op != Op::kNative || found == kPayloads.end() ? kNone : found->second;
}

const rt::Type* with_part(const rt::Type* type, std::span<const std::size_t> path, const rt::Type* part) {
  if (path.empty()) return part;
  std::vector<const rt::Type*> parts = type->parts;
  parts[path[0]] = with_part(parts[path[0]], path.subspan(1), part);
  return rt::Type::of(type->kind, parts);
}

/// The registers at whose index, counted from `first`, `is_kept` is not false.
Regs kept(const Regs& regs, std::size_t first, const std::vector<bool>& is_kept) {
  Regs result;
  for (std::size_t i = 0; i < regs.size(); ++i) {
    if (i < first || i >= first + is_kept.size() || is_kept[i - first]) result.push_back(regs[i]);
  }
  return result;
}

class Narrower {
 public:
  Narrower(Module& module, const Usage& usage, Instruction& node, Instruction& consumer,
           const Payload& payload)
      : module_(module),
        usage_(usage),
        node_(node),
        row_(consumer.regions[kStep].parameters),
        payload_(payload),
        input_(module.item_type(node.operands[payload.operand])),
        path_(payload.path) {
    const rt::Type* type = module.item_type(node.results[0]);
    for (const std::size_t field : path_) {
      first_leaf_ += first_leaf(type, field);
      type = type->parts[field];
    }
    if (type != input_->parts[1]) {
      path_.push_back(0);
      first_leaf_ += payload.is_listed ? 0 : 1;
    }
  }

  /// Changes the node and its consumer, and gives the projection that must come before them.
  std::optional<Instruction> run() {
    const std::vector<Regs*> readers = find_readers();
    if (is_needed_whole_) return std::nullopt;
    const std::size_t first = payload_.is_listed ? 0 : first_leaf_;
    std::vector<bool> is_used(input_->parts[1]->leaves.size());
    for (std::size_t i = 0; i < is_used.size(); ++i) {
      is_used[i] = std::ranges::any_of(
          readers, [&](const Regs* regs) { return !usage_.of((*regs)[first + i]).uses.empty(); });
    }
    if (!std::ranges::contains(is_used, false)) return std::nullopt;

    Instruction projection = project(is_used);
    const rt::Type* narrow = module_.item_type(projection.results[0])->parts[1];
    if (payload_.is_listed)
      module_.register_types[row_[first_leaf_]] = rt::Type::of(rt::Kind::kList, {narrow});
    for (Regs* regs : readers) *regs = kept(*regs, first, is_used);
    retype_node(narrow);
    node_.operands[payload_.operand] = projection.results[0];
    return projection;
  }

 private:
  /// The lists of registers that receive the payload's leaves.
  std::vector<Regs*> find_readers() {
    if (!payload_.is_listed) return {&row_};
    std::vector<Regs*> readers;
    for (const Usage::Mention& mention : usage_.of(row_[first_leaf_]).uses) {
      Instruction& use = *mention.instruction;
      if (use.op == Op::kForEach) {
        readers.push_back(&use.regions[0].parameters);
      } else if (use.op == Op::kItem) {
        readers.push_back(&use.results);
      } else if (use.op != Op::kLength) {
        is_needed_whole_ = true;
        return {};
      }
    }
    return readers;
  }

  Instruction project(const std::vector<bool>& is_used) {
    const Regs row = module_.new_registers(input_);
    const std::size_t key_leaves = input_->parts[0]->leaves.size();
    const Regs narrow = kept(row, key_leaves, is_used);
    const Regs fields = slice(narrow, key_leaves, narrow.size() - key_leaves);
    const rt::Type* value = fields.size() == 1 ? module_.type_of(fields[0]) : tuple_of(module_, fields);
    Instruction projection = new_transform(module_, node_.operands[payload_.operand],
                                           rt::Type::of(rt::Kind::kTuple, {input_->parts[0], value}));
    projection.site = node_.site;
    projection.regions[kStep].parameters = row;
    Builder(module_, projection.regions[kStep].body, node_.site).emit(projection.label, narrow);
    return projection;
  }

  void retype_node(const rt::Type* narrow) {
    const rt::Type* row = with_part(module_.item_type(node_.results[0]), path_, narrow);
    module_.register_types[node_.results[0]] = rt::Type::of(rt::Kind::kRdd, {row});
    // The result comes first, then the type arguments. A join's last is its row.
    node_.passing[1 + payload_.type_argument].type = narrow;
    if (node_.text == "pipe_rdd_join") node_.passing[4].type = row;
  }

  Module& module_;
  const Usage& usage_;
  Instruction& node_;
  Regs& row_;
  const Payload& payload_;
  const rt::Type* input_;
  Path path_;
  std::size_t first_leaf_ = 0;
  bool is_needed_whole_ = false;
};

bool narrow_payloads(Module& module, Region& region) {
  const Usage usage(region);
  std::unordered_map<Reg, Instruction> projections;
  walk_and_edit(region, [&](Instruction& node) {
    for (const Payload& payload : payloads_of(node)) {
      const Usage::Register& output = usage.of(node.results[0]);
      if (output.uses.size() != 1 || output.uses[0].instruction->op != Op::kTransform) return;
      // A side that a loop reuses stays shuffled and built, which a new projection in each round would undo.
      if (!usage.is_made_for(node.operands[payload.operand], node.results[0])) continue;
      if (auto projection = Narrower(module, usage, node, *output.uses[0].instruction, payload).run()) {
        projections.emplace(projection->results[0], std::move(*projection));
      }
    }
  });
  if (projections.empty()) return false;

  rewrite(module, region, [&](const Instruction& node, Builder& builder) {
    for (const Reg input : node.operands) {
      if (auto projection = projections.extract(input)) builder.add(std::move(projection.mapped()));
    }
    return false;
  });
  return true;
}

/// Puts a projection onto no fields before each `count` that is all that reads its RDD.
bool narrow_counts(Module& module, Region& region) {
  const Usage usage(region);
  std::vector<Instruction*> counts;
  walk_and_edit(region, [&](Instruction& count) {
    if (!calls_native(count, {"pipe_rdd_count"})) return;
    const Instruction* native = usage.only_producer(count, Op::kNative);
    if (native != nullptr ? !payloads_of(*native).empty()
                          : usage.only_producer(count, Op::kTransform) != nullptr) {
      counts.push_back(&count);
    }
  });
  for (Instruction* count : counts) {
    const rt::Type* unit = rt::Type::of(rt::Kind::kUnit);
    replace_in_place(module, *count, [&](Builder& builder) {
      Instruction projection = new_transform(module, count->operands[0], unit);
      projection.regions[kStep] = builder.region(module.new_registers(module.item_type(count->operands[0])),
                                                 [&] { builder.emit(projection.label, {}); });
      count->operands = builder.add(std::move(projection)).results;
      count->passing[0].type = unit;
      count->passing[1].type = module.type_of(count->operands[0]);
      builder.add(std::move(*count));
    });
  }
  return !counts.empty();
}

}  // namespace

void drop_unused_fields(Module& module) {
  bool counts = false;
  for (Function& function : module.functions) counts |= narrow_counts(module, function.region);
  if (counts) fuse_narrow(module);

  // Each round reaches one shuffle further back.
  constexpr int kMaxRounds = 8;
  for (int round = 0; round < kMaxRounds; ++round) {
    bool has_changed = false;
    for (Function& function : module.functions) has_changed |= narrow_payloads(module, function.region);
    if (!has_changed) return;
    fuse_narrow(module);
  }
}

}  // namespace pipec::ir
