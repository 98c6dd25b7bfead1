#include <gtest/gtest.h>

#include <functional>

#include "compiler/check/describe.h"
#include "compiler/check/front_end.h"
#include "compiler/check/session.h"
#include "compiler/syntax/entry.h"
#include "runtime/abi/type.h"

namespace pipec {
namespace {

std::string repeated(int count, const std::function<std::string(std::string, std::string)>& piece) {
  std::string text;
  for (int i = 1; i <= count; ++i) text += piece(std::to_string(i), std::to_string(i - 1));
  return text;
}

std::string repeated(int count, const std::string& piece) {
  return repeated(count, [&](const std::string& /*n*/, const std::string& /*previous*/) { return piece; });
}

testing::AssertionResult is_refused(const std::string& source, std::string_view message) {
  const std::string errors = check_source("job.pipe", source).errors;
  return testing::AssertionResult(errors.contains(message)) << errors.substr(0, 1000);
}

// A job checks only the functions that it uses, so nothing else would notice an error in the others.
TEST(Library, HasNoErrors) {
  EXPECT_EQ(check_library(), "");
}

// Lowering turns one into the other by its number.
TEST(Types, HaveTheKindsOfTheRuntime) {
  for (const char* name : {"Unit", "Bool", "Int", "Float", "Date", "Timestamp", "String", "Option[Int]",
                           "List[Int]", "Map[Int, Int]", "Set[Int]", "Desc[Int]", "RDD[Int]"}) {
    const std::string_view head = std::string_view(name).substr(0, std::string_view(name).find('['));
    EXPECT_EQ(typed::name_of(static_cast<typed::TypeKind>(rt::Type::parse(name)->kind)), head);
  }
  EXPECT_EQ(static_cast<typed::TypeKind>(rt::Kind::kTuple), typed::TypeKind::kTuple);
}

TEST(Places, AreRightFarIntoAFileAndALine) {
  const std::string text = repeated(300, "1\n") + repeated(300, "\"é\";") + "\"a://b:secret@c\" + x";
  EXPECT_TRUE(is_refused(text, "job.pipe:301:1220: error: there is no `x` here\n  ..."));
  EXPECT_TRUE(is_refused(text, "\"a://b:******@c\" + x\n"));
}

TEST(Limits, LongProgramsAreAccepted) {
  EXPECT_EQ(check_source("job.pipe", "1" + repeated(1900, " + 1")).errors, "");
  EXPECT_EQ(check_source("job.pipe", "range(0, 1)" + repeated(900, ".map(n => n + 1)")).errors, "");
  EXPECT_EQ(check_source("job.pipe", repeated(900, "if false { 1 } else ") + "{ 2 }").errors, "");
  EXPECT_EQ(check_source("job.pipe", "[" + repeated(20'000, "(1, \"a\"), ") + "]").errors, "");
}

TEST(Limits, DeepSyntaxIsRefused) {
  constexpr int kCount = 20'000;
  EXPECT_TRUE(is_refused(repeated(kCount, "("), "nested more than 200 deep"));
  EXPECT_TRUE(is_refused(repeated(kCount, "\"${") + repeated(kCount, "}\""), "nested more than 200 deep"));
  for (const char* link :
       {"1 + ", "!", "x => ", "x = ", "if true { 1 } else ", "match ", "None ?? return "}) {
    EXPECT_TRUE(is_refused(repeated(kCount, link) + "{ 1 }", "too long or too deeply nested")) << link;
  }
  EXPECT_TRUE(is_refused("1" + repeated(kCount, ".abs()"), "too long or too deeply nested"));
}

TEST(Limits, TypesThatDoubleAreRefused) {
  const auto tuples = [](auto n, auto previous) {
    return "let t" + n + " = (t" + previous + ", t" + previous + ")\n";
  };
  const auto records = [](auto n, auto previous) {
    return "record R" + n + " { a: R" + previous + ", b: R" + previous + " }\n";
  };
  const auto empties = [](auto n, auto /*previous*/) { return "var v" + n + " = []\n"; };
  const auto pushes = [](auto n, auto previous) {
    return "v" + previous + ".push((v" + n + ", v" + n + "))\n";
  };
  constexpr std::string_view kMessage = "more than 10000 parts";
  EXPECT_TRUE(is_refused("let t0 = 1\n" + repeated(80, tuples), kMessage));
  EXPECT_TRUE(is_refused("record R0 { a: Int }\n" + repeated(80, records), kMessage));
  EXPECT_TRUE(
      is_refused("var v0 = []\n" + repeated(45, empties) + repeated(45, pushes) + "v45.push(1)", kMessage));
}

TEST(Limits, LongChainsOfInferenceAreRefused) {
  const auto functions = [](auto n, auto previous) { return "fn f" + n + "() = f" + previous + "()\n"; };
  EXPECT_TRUE(is_refused("f3000()\nfn f0() = 1\n" + repeated(3000, functions), "nested too deeply"));
}

TEST(Limits, DefaultsThatDoubleAreRefused) {
  const auto functions = [](auto n, auto previous) {
    return "fn f" + n + "(a: Int = f" + previous + "(), b: Int = f" + previous + "()): Int = a\n";
  };
  EXPECT_TRUE(is_refused("fn f0(): Int = 1\n" + repeated(40, functions), "too large to compile"));
}

TEST(Limits, FunctionsThatEachReadAllGlobalsAreRefused) {
  const auto functions = [](auto n, auto previous) {
    return "let g" + n + " = 1\nfn f" + n + "(): Int = g" + n + " + f" + previous + "()\n";
  };
  EXPECT_TRUE(is_refused("fn f0(): Int = 1\n" + repeated(1500, functions), "too many top-level values"));
}

TEST(Limits, HugeDeclarationsAreRefused) {
  const auto parameters = [](auto n, auto /*previous*/) { return "a" + n + ": Int = 1, "; };
  EXPECT_TRUE(is_refused("f()\nfn f(" + repeated(1001, parameters) + ") = a1", "more than 1000 parameters"));
  EXPECT_TRUE(is_refused("let x: " + repeated(101, "List[") + "Int" + repeated(101, "]") + " = []",
                         "nested more than 100 deep"));
  EXPECT_TRUE(is_refused(repeated(100'000, "r#\" \n"), "raw string is never closed"));
}

TEST(Limits, TooManyTokensAreRefused) {
  EXPECT_TRUE(is_refused(std::string(2'000'001, ';'), "at most 2000000 tokens"));
}

TEST(Session, SeesOnlyTheEntriesThatWereKept) {
  SessionChecker session;
  EXPECT_EQ(session.check("shell", "record Sale { price: Int }\nfn cost(s: Sale) = s.price", true).errors,
            "");
  session.keep();
  EXPECT_EQ(session.check("shell", "let lost = 1", true).errors, "");
  EXPECT_EQ(session.check("shell", "cost(Sale(2))", true).errors, "");
  session.keep();
  EXPECT_TRUE(session.check("shell", "lost", true).errors.contains("there is no `lost` here"));
  EXPECT_EQ(session.check("shell", "fn cost(s: Sale) = \"free\"\ncost(Sale(res0)).length()", true).errors,
            "");
  EXPECT_EQ(session.complete("[Sale(1)].map(s => s.pri"),
            (std::vector<std::string>{"price", "print", "println"}));
}

bool goes_on(std::initializer_list<std::string> lines) {
  syntax::Entry entry;
  for (const std::string& line : lines) entry.add(line + '\n');
  return entry.is_unfinished();
}

TEST(Session, KnowsWhenAnEntryGoesOn) {
  for (const char* line : {"fn f() {", "[1,", "1 +", "rows.", "/* a", "r\"a", "let x ="})
    EXPECT_TRUE(goes_on({line})) << line;
  for (const char* line : {"", "1 // (", "\"(\"", "(\"open", "1)", "fn f() {}"})
    EXPECT_FALSE(goes_on({line})) << line;
  EXPECT_TRUE(goes_on({"1 +", "// two", ""}));
  EXPECT_TRUE(goes_on({"f(r\"", ")", "\""}));
  EXPECT_FALSE(goes_on({"f(/*", "(", "*/", ")"}));
}

}  // namespace
}  // namespace pipec
