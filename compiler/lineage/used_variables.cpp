#include "compiler/lineage/used_variables.h"

#include <unordered_set>

namespace pipec::ir {
namespace {

using namespace typed;

class Collector {
 public:
  void operator()(const Literal&) {}
  void operator()(const Interpolation& node) { visit_all(node.parts); }
  void operator()(const VariableUse& node) { add(node.variable); }
  void operator()(const FieldAccess& node) { visit(node.object); }
  void operator()(const Index& node) { visit_all({node.object, node.index}); }
  void operator()(const Unary& node) { visit(node.operand); }
  void operator()(const Binary& node) { visit_all({node.left, node.right}); }
  void operator()(const Lambda& node) { visit(node.body); }
  void operator()(const Block& node) { visit_all(node.statements); }
  void operator()(const Bind& node) { visit(node.value); }
  void operator()(const Assign& node) { visit_all({node.place, node.value}); }
  void operator()(const If& node) { visit_all({node.condition, node.then, node.otherwise}); }
  void operator()(const For& node) { visit_all({node.collection, node.body}); }
  void operator()(const While& node) { visit_all({node.condition, node.body}); }
  void operator()(const Jump& node) { visit(node.value); }

  void operator()(const Construct& node) {
    visit(node.original);
    for (const Argument& argument : node.arguments) visit(argument.value);
  }

  void operator()(const Call& node) {
    for (const Variable* variable : node.function->globals) add(variable);
    for (const Argument& argument : node.arguments) visit(argument.value);
  }

  void operator()(const Apply& node) {
    visit(node.function);
    visit_all(node.arguments);
  }

  void operator()(const Match& node) {
    visit(node.subject);
    for (const Match::Arm& arm : node.arms) visit_all({arm.guard, arm.body});
  }

  void visit(const Expr* expr) {
    if (expr != nullptr) std::visit(*this, expr->node);
  }

  std::vector<const Variable*> variables;

 private:
  void visit_all(const std::vector<const Expr*>& exprs) {
    for (const Expr* expr : exprs) visit(expr);
  }

  void add(const Variable* variable) {
    if (seen_.insert(variable).second) variables.push_back(variable);
  }

  std::unordered_set<const Variable*> seen_;
};

}  // namespace

std::vector<const typed::Variable*> used_variables(const typed::Expr& expr) {
  Collector collector;
  collector.visit(&expr);
  return std::move(collector.variables);
}

}  // namespace pipec::ir
