#include "compiler/lineage/print.h"

#include <fmt/format.h>

#include <bit>
#include <unordered_map>

namespace pipec::ir {
namespace {

class Printer {
 public:
  explicit Printer(const Module& module) : module_(module) {}

  std::string print() {
    for (const Function& function : module_.functions) {
      registers_.clear();
      labels_.clear();
      text_ += "fn " + function.name;
      print_region(function.region, 0);
      text_ += '\n';
    }
    return std::move(text_);
  }

 private:
  void print_region(const Region& region, std::size_t depth) {
    if (!region.parameters.empty()) text_ += " (" + list(region.parameters) + ")";
    text_ += " {\n";
    for (const Instruction& instruction : region.body) print_instruction(instruction, depth + 1);
    text_ += std::string(2 * depth, ' ') + "}";
  }

  void print_instruction(const Instruction& instruction, std::size_t depth) {
    text_ += std::string(2 * depth, ' ');
    if (!instruction.results.empty()) text_ += list(instruction.results) + " = ";
    text_ += name_of(instruction.op);
    for (const std::string& part : {detail(instruction), list(instruction.operands)}) {
      if (!part.empty()) text_ += " " + part;
    }
    if (!instruction.state.empty()) text_ += " state " + list(instruction.state);
    for (std::size_t i = 0; i < instruction.regions.size(); ++i) {
      if (instruction.regions[i].body.empty()) continue;
      text_ += region_name(instruction.op, i);
      print_region(instruction.regions[i], depth);
    }
    text_ += '\n';
  }

  static const char* region_name(Op op, std::size_t index) {
    static constexpr const char* kTransformParts[] = {" start", " step", " finish"};
    static constexpr const char* kCombineParts[] = {" create", " add", " merge"};
    if (op == Op::kTransform) return kTransformParts[index];
    if (op == Op::kCombine) return kCombineParts[index];
    return index == 0 ? "" : " else";
  }

  std::string detail(const Instruction& instruction) {
    switch (instruction.op) {
      case Op::kConstant:
        if (module_.is(instruction.results[0], rt::Kind::kString))
          return fmt::format("{:?}", instruction.text);
        if (module_.is(instruction.results[0], rt::Kind::kFloat)) {
          return fmt::format("{}", std::bit_cast<double>(instruction.number));
        }
        return std::to_string(instruction.number);
      case Op::kCall:
        return module_.functions[instruction.number].name;
      case Op::kTransform:
        return fmt::format("[{}] {}", instruction.operation, label(instruction.label));
      case Op::kCombine:
        return fmt::format("[{}]{}", instruction.operation, instruction.is_exact ? " exact" : "");
      default:
        return instruction.label != 0 ? label(instruction.label) : instruction.text;
    }
  }

  std::string label(Label label) {
    return fmt::format("@{}", labels_.try_emplace(label, labels_.size()).first->second);
  }

  /// A register shows its type where it first appears.
  std::string list(const Regs& regs) {
    std::string text;
    for (const Reg reg : regs) {
      const auto [entry, is_new] = registers_.try_emplace(reg, registers_.size());
      text += fmt::format("{}%{}", text.empty() ? "" : ", ", entry->second);
      const rt::Type* type = module_.type_of(reg);
      if (is_new) text += ": " + (type == Module::kAddress ? "Address" : type->name);
    }
    return text;
  }

  const Module& module_;
  std::string text_;
  std::unordered_map<Reg, std::size_t> registers_;
  std::unordered_map<Label, std::size_t> labels_;
};

}  // namespace

std::string print(const Module& module) {
  return Printer(module).print();
}

}  // namespace pipec::ir
