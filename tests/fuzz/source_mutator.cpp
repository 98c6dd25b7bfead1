#include "tests/fuzz/source_mutator.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "compiler/check/front_end.h"
#include "compiler/check/library.h"
#include "compiler/syntax/parser.h"

namespace pipec::fuzz {
namespace {

using ast::Kind;
using ast::Node;
using NodeList = std::vector<const Node*>;

/// Each has the type of `@`, if that is data, and reaches it by another way through the compiler.
constexpr std::string_view kDetours[] = {
    "{ let a = @; a }",
    "{ var a = @; let b = a; a = b; b }",
    "{ var a = @; for _ in 0..2 { let b = a; a = b }; a }",
    "{ var a = [@]; a.push(a[0]); a[0] = a[1]; a.pop() }",
    "{ var a = Map(); a[1] = @; a[1] }",
    "{ let a = @; let f = () => a; f() }",
    "{ let a = @; var b = None; while true { b = Some(a); break }; b.get() }",
    "(if hash(1) > 0 { @ } else { @ })",
    "(if hash(1) > 0 { @ } else { fail(\"no\") })",
    "(match (1, @) { (0, a) => a, (_, a) if hash(1) > 0 => a, (_, a) => a })",
    "(match [@] { [a, ..] => a, _ => fail(\"no\") })",
    "(Some(@) ?? return)",
    "(Some(@) ?? break)",
    "(Some(@) ?? continue)",
    "(@, \"a String that is not inline\".repeat(2))._1",
    "(() => { for a in [@] { return a }; fail(\"no\") })()",
    "fill(2, @).reduce((a, _) => a)",
    "(0..2).map(_ => @).last()",
    "(0..2).fold(@, (a, _) => a)",
    "[@].flatMap(a => [a, a]).zipWithIndex()[1]._1",
    "parallelize([@], 2).first()",
    "range(0, 3).map(_ => @).cache().collect()[1]",
    "parallelize([(1, @)]).groupByKey().first()._2[0]",
    "range(0, 3).map(n => (n % 2, @)).reduceByKey((a, _) => a).lookup(0)[0]",
    "parallelize([(1, @)]).join(parallelize([(1, ())])).first()._2._1",
    "(@ + @)",
    "max(@, @)",
    "@.filter(a => hash(a) > 0)",
    "@.map(a => a)",
    "@.flatMap(a => [a])",
    "@.mapPartitions(a => a)",
    "@.union(@)",
    "@.cache()",
    "@.sortBy(a => a)",
};

constexpr std::string_view kStatementFrames[] = {
    "for _ in 0..2 { @ }", "if hash(1) > 0 { @ }",    "while true { @; break }",         "@\n@",
    "println({ @ })",      "[1].foreach(_ => { @ })", "range(0, 2).foreach(_ => { @ })",
};

constexpr std::string_view kInts[] = {
    "0", "1", "2", "-1", "17", "9223372036854775807", "-9223372036854775808"};
constexpr std::string_view kFloats[] = {"0.5", "-0.0", "1e308", "NAN"};
constexpr std::string_view kStrings[] = {R"("")", R"("a")", R"(",")", R"("a String that is not inline")"};
constexpr std::string_view kOtherValues[] = {"()",    "true",    "Some(1)",      "[()]", "(1, \"a\")",
                                             "[1.5]", "desc(1)", "fail(\"no\")", "None", "[]"};

/// The nodes of a file, by what may take their place.
struct Parts {
  explicit Parts(const SourceFile& file) {
    Diagnostics ignored;
    collect(&syntax::parse(file, arena, ignored));
  }

  void collect(const Node* node) {
    if (node == nullptr) return;
    if (node->kind == Kind::kFile || node->kind == Kind::kBlock) statements.append_range(node->children);
    if (node->kind >= Kind::kNamedType && node->kind <= Kind::kFunctionType) types.push_back(node);
    if (node->kind >= Kind::kName) expressions.push_back(node);
    const bool starts_with_name = node->kind == Kind::kCall || node->kind == Kind::kMethodCall;
    for (const Node* child : node->children.subspan(starts_with_name ? 1 : 0)) collect(child);
  }

  ast::Arena arena;
  NodeList statements;
  NodeList expressions;  // And patterns.
  NodeList types;
};

class Mutator {
 public:
  Mutator(const SourceFile& program, const SourceFile& donor, std::minstd_rand& random)
      : program_(program), own_(program), donated_(donor), random_(random) {}

  std::string run() {
    if (own_.expressions.empty() || own_.statements.empty()) return program_.text + "\nlet a = range(0, 3)";
    switch (random_() % 12) {
      case 0:
        return graft(own_.expressions, donated_.expressions);
      case 1:
        return graft(own_.types, donated_.types);
      case 2:
        return graft(own_.statements, donated_.statements);
      case 3:
        return replace(pick(own_.statements)->span, "");
      case 4:
        return surround(*pick(own_.statements), pick(kStatementFrames));
      case 5:
        return replace(pick(own_.expressions)->span, any_value());
      case 6:
      case 7:
      case 8:
        return call_library();
      default:
        return surround(*pick(own_.expressions), pick(kDetours));
    }
  }

 private:
  template <typename Items>
  std::ranges::range_value_t<Items> pick(const Items& items) {
    return items[random_() % std::size(items)];
  }

  [[nodiscard]] std::string replace(Span span, std::string_view text) const {
    return std::string(program_.text).replace(span.begin, span.end - span.begin, text);
  }

  std::string graft(const NodeList& targets, const NodeList& sources) {
    if (targets.empty() || sources.empty()) return program_.text;
    return replace(pick(targets)->span, text_of(pick(sources)->span));
  }

  [[nodiscard]] std::string surround(const Node& node, std::string_view frame) const {
    std::string text;
    for (const char& letter : frame)
      text += letter == '@' ? text_of(node.span) : std::string_view(&letter, 1);
    return replace(node.span, text);
  }

  std::string_view any_value() {
    using Values = std::span<const std::string_view>;
    return pick(pick(std::array<Values, 4>{kInts, kFloats, kStrings, kOtherValues}));
  }

  /// Passes a variable to a library function that takes its kind of type: in place, or in new statements.
  std::string call_library() {
    const Analysis analysis = analyse_source(program_.path, program_.text);
    std::vector<Analysis::Mention> variables = analysis.mentions;
    std::erase_if(variables, [](const auto& found) { return found.symbol.kind != Symbol::Kind::kVariable; });
    if (variables.empty()) return program_.text;
    const auto [span, variable] = pick(variables);
    const std::size_t type_start = variable.declaration.find(": ") + 2;
    const std::string head =
        variable.declaration.substr(type_start, variable.declaration.find('[') - type_start);

    const Node& function = *pick(library_functions_on(head));
    std::vector<std::string> arguments;
    for (const Node* parameter : function.children[3]->children.subspan(1)) {
      if (parameter->children[2] != nullptr && random_() % 4 != 0) break;
      arguments.push_back(value_of(*parameter->children[1], head, variable.name));
    }
    const std::string call =
        fmt::format("{}.{}({})", variable.name, function.children[1]->text, fmt::join(arguments, ", "));
    if (span.begin != variable.definition.begin && random_() % 2 == 0) return replace(span, call);
    const Node* result = function.children[4];
    return fmt::format("{0}\nlet v{1} = {2}\nprintln(v{1}{3})\n", program_.text, random_() % 4, call,
                       result != nullptr && result->text == "RDD" ? ".collect()" : "");
  }

  /// Those whose first parameter is of that type, or of a type parameter.
  static NodeList library_functions_on(std::string_view head) {
    NodeList functions;
    for (const Node* file : library_files()) {
      for (const Node* declaration : file->children) {
        if (declaration->kind != Kind::kFunction || ast::find_attribute(*declaration, "private") != nullptr)
          continue;
        const ast::Nodes parameters = declaration->children[3]->children;
        const std::string_view first = parameters.empty() ? "" : parameters[0]->children[1]->text;
        if (first == head || first.size() == 1) functions.push_back(declaration);
      }
    }
    return functions;
  }

  /// A guess at an argument of a type, beside a `receiver` whose type starts with `head`.
  std::string value_of(const Node& type, std::string_view head, const std::string& receiver) {
    if (type.kind == Kind::kFunctionType) {
      constexpr std::string_view kBodies[] = {"a",       "a",    "[a]",   "(a, a)",
                                              "Some(a)", "a._1", "a + a", "\"${a}\""};
      const Node& result = *type.children.back();
      const std::string body = result.text == "Bool"     ? "hash(a) % 2 == 0"
                               : result.text.size() == 1 ? std::string(pick(kBodies))
                                                         : value_of(result, "List", "a");
      return fmt::format("{} => {}", type.children.size() == 2 ? "a" : "(a, b)", body);
    }
    return std::string(type.text == "Int"      ? pick(kInts)
                       : type.text == "Float"  ? pick(kFloats)
                       : type.text == "String" ? pick(kStrings)
                       : type.text == "Bool"   ? "false"
                       : type.text == head     ? std::string_view(receiver)
                                               : any_value());
  }

  const SourceFile& program_;
  Parts own_;
  Parts donated_;
  std::minstd_rand& random_;
};

}  // namespace

std::string mutate_source(const SourceFile& program, const SourceFile& donor, std::minstd_rand& random) {
  return Mutator(program, donor, random).run();
}

}  // namespace pipec::fuzz
