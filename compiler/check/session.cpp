#include "compiler/check/session.h"

#include <algorithm>

#include "compiler/check/workspace.h"

namespace pipec {
namespace {

bool binds(const typed::Program& program, std::string_view name) {
  return std::ranges::any_of(program.statements, [&](const typed::Expr* statement) {
    const auto* bind = std::get_if<typed::Bind>(&statement->node);
    return bind != nullptr && bind->pattern->variable != nullptr && bind->pattern->variable->name == name;
  });
}

}  // namespace

SessionChecker::SessionChecker() : workspace_(std::make_shared<Workspace>()) {}

SessionChecker::Entry SessionChecker::check(std::string path, std::string_view text, bool echo) {
  const std::string result_name = echo ? "res" + std::to_string(results_) : "";
  Workspace::Result result = workspace_->check(make_source(std::move(path), text), {.echo = result_name});
  if (!result.diagnostics.empty()) return {.errors = render_for_terminal(result.diagnostics)};
  latest_has_result_ = binds(result.program, result_name);
  result.program.storage = workspace_;
  return {.program = std::move(result.program)};
}

void SessionChecker::keep() {
  workspace_->accept();
  if (std::exchange(latest_has_result_, false)) ++results_;
}

std::vector<std::string> SessionChecker::complete(std::string_view text_before_cursor) {
  std::vector<std::string> names;
  for (Symbol& offer : workspace_->complete("", text_before_cursor, text_before_cursor.size()))
    names.push_back(std::move(offer.name));
  return names;
}

}  // namespace pipec
