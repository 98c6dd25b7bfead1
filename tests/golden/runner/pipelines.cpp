// Random pipelines must give the rows that the same operations give on Lists, optimised or not.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <random>
#include <vector>

#include "tests/golden/runner/workspace.h"

namespace pipec::test {
namespace {

/// Int, String, (Int, Int), (String, Int), the record Item, and (Int, List[Int]).
enum Row : std::uint8_t { kAny, kInt, kText, kPair, kNamed, kItem, kGroup };

/// What an operation needs of the order of rows, and does to it.
enum Order : std::uint8_t { kKeeps, kNeeds, kLoses, kNeedsAndLoses, kMakes };

/// In the two forms, `@` is the input, `#` a small number and `~` an earlier (Int, Int) collection.
struct Step {
  Row from;
  Row to;
  Order order;
  const char* on_rdd;
  const char* on_list = on_rdd;
};

// Numbers stay small, so that nothing overflows.
const std::vector<Step> kSteps = {
    {kAny, kAny, kKeeps, "@.filter(row => hash(row) % # != 0)"},
    {kAny, kAny, kKeeps, "@.flatMap(row => fill(hash(row) % 3, row))"},
    {kAny, kAny, kKeeps, "@.union(@)", "@ + @"},
    {kAny, kAny, kKeeps, "@.cache()", "@"},
    {kAny, kAny, kKeeps, "@.persist(DISK_ONLY)", "@"},
    {kAny, kAny, kKeeps, "@.coalesce(#)", "@"},
    {kAny, kAny, kKeeps, "@.glom().flatMap(rows => rows)", "@"},
    {kAny, kAny, kKeeps, "@.mapPartitions(rows => rows.filter(row => hash(row) % 5 != 1))",
     "@.filter(row => hash(row) % 5 != 1)"},
    {kAny, kAny, kLoses, "@.repartition(#)", "@"},
    {kAny, kAny, kLoses, "@.distinct()"},
    {kAny, kAny, kMakes, "@.sortBy(row => row, ascending = false)"},
    {kAny, kAny, kNeeds, "@.sortBy(row => hash(row) % #)"},
    {kAny, kPair, kLoses, "@.countBy(row => hash(row) % #)",
     "@.groupBy(row => hash(row) % #).mapValues(rows => rows.length()).toList()"},
    {kInt, kInt, kKeeps, "@.map(n => (n * # + 1) % 101)"},
    {kInt, kInt, kKeeps, "@.flatMap(n => Some(n / 2).filter(_ => n % # != 1))"},
    {kInt, kInt, kLoses, "@.subtract(~.keys())", "@.filter(n => !~.any((k, _) => k == n))"},
    {kInt, kInt, kLoses, "@.intersection(~.values())", "@.filter(n => ~.any((_, v) => v == n)).distinct()"},
    {kInt, kText, kKeeps, "@.map(n => \"row ${n} of a longer text\".substring(0, 5 + n.abs() % 4 * #))"},
    {kInt, kPair, kKeeps, "@.map(n => (n % #, n))"},
    {kInt, kPair, kNeeds, "@.zipWithIndex()"},
    {kInt, kPair, kNeeds, "@.zip(@.map(n => n % #))"},
    {kInt, kGroup, kNeedsAndLoses, "@.groupBy(n => n % #)", "@.groupBy(n => n % #).toList()"},
    {kText, kText, kKeeps, "@.flatMap(text => text.words().take(2))"},
    {kText, kInt, kKeeps, "@.map(text => text.split(\" \")[0].length() + text.length())"},
    {kText, kNamed, kKeeps, "@.map(text => (text + \"#\", text.length()))"},
    {kPair, kPair, kKeeps, "@.map((k, v) => (v % #, k))"},
    {kPair, kPair, kKeeps, "@.filter((k, _) => k % # != 2)"},
    {kPair, kPair, kKeeps, "@.mapValues(v => v % 13 - #)", "@.map((k, v) => (k, v % 13 - #))"},
    {kPair, kPair, kLoses, "@.partitionBy(#)", "@"},
    {kPair, kPair, kLoses, "@.partitionBy(#, k => k + 1)", "@"},
    {kPair, kPair, kLoses, "@.reduceByKey((a, b) => a + b, #)", "groups(@).map((k, vs) => (k, vs.sum()))"},
    {kPair, kPair, kLoses, "@.foldByKey(#, (a, b) => a + b)", "groups(@).map((k, vs) => (k, # + vs.sum()))"},
    {kPair, kPair, kLoses, "@.groupByKey().mapValues(vs => vs.sum())",
     "groups(@).map((k, vs) => (k, vs.sum()))"},
    {kPair, kPair, kLoses, "@.subtractByKey(~)", "@.filter((k, _) => valuesOf(~, k).isEmpty())"},
    {kPair, kPair, kLoses, "@.join(~.distinct(#), #).map((k, (a, b)) => (k, a - b)).distinct()",
     "@.flatMap((k, a) => valuesOf(~, k).map(b => (k, a - b))).distinct()"},
    {kPair, kPair, kLoses,
     "@.leftOuterJoin(~.reduceByKey((a, b) => max(a, b))).map((_, (a, b)) => (b ?? -1, a))",
     "@.map((k, a) => (valuesOf(~, k).sorted().reverse().get(0) ?? -1, a))"},
    {kPair, kPair, kLoses, "@.cogroup(~).mapValues((a, b) => a.length() - b.sum())",
     "groups(@ + ~).map((k, _) => (k, valuesOf(@, k).length() - valuesOf(~, k).sum()))"},
    {kPair, kPair, kNeeds, "@.sortByKey(partitions = #)", "@.sortBy((k, _) => k)"},
    {kPair, kInt, kKeeps, "@.values()", "@.map((_, v) => v)"},
    {kPair, kItem, kKeeps, "@.map((k, v) => Item(k, \"an item that is called ${v}\", 0..v % 3))"},
    {kPair, kGroup, kNeedsAndLoses, "@.groupByKey(#)", "groups(@)"},
    {kPair, kGroup, kLoses, "@.topByKey(#)", "groups(@).map((k, vs) => (k, vs.sorted().reverse().take(#)))"},
    {kPair, kGroup, kLoses,
     "@.aggregateByKey([0], (vs, v) => vs + [v], (a, b) => a + b).mapValues(vs => vs.distinct().sorted())",
     "groups(@).map((k, vs) => (k, (vs + [0]).distinct().sorted()))"},
    {kNamed, kNamed, kLoses, "@.reduceByKey((a, b) => min(a, b))", "groups(@).map((k, vs) => (k, vs.min()))"},
    {kNamed, kText, kKeeps, "@.keys()", "@.map((k, _) => k)"},
    {kNamed, kPair, kKeeps, "@.map((k, v) => (k.length() % #, v))"},
    {kItem, kItem, kKeeps, "@.map(item => item.copy(id = item.id % #))"},
    {kItem, kInt, kKeeps, "@.flatMap(item => item.parts)"},
    {kItem, kNamed, kKeeps, "@.map(item => (item.name, item.id))"},
    {kGroup, kPair, kKeeps, "@.flatMapValues(vs => vs.take(#))",
     "@.flatMap((k, vs) => vs.take(#).map(v => (k, v)))"},
    {kGroup, kInt, kKeeps, "@.map((k, vs) => k + vs.length())"},
};

/// The actions, which all hold for rows in any order.
const std::vector<Step> kActions = {
    {kAny, kAny, kKeeps, "@.count()", "@.length()"},
    {kAny, kAny, kKeeps, "@.takeOrdered(#)", "@.sorted().take(#)"},
    {kAny, kAny, kKeeps, "@.top(# * 9)", "@.sorted().reverse().take(# * 9)"},
    {kAny, kAny, kKeeps, "@.sortBy(row => row).take(#)"},
    {kAny, kAny, kKeeps, "@.map(row => hash(row) % 1000).sum()"},
};

constexpr const char* kPrelude = R"(record Item { id: Int, name: String, parts: List[Int] }
fn groups[K](pairs: List[(K, Int)]): List[(K, List[Int])] =
  pairs.groupBy(pair => pair._1).mapValues(group => group.map(pair => pair._2)).toList()
fn valuesOf(pairs: List[(Int, Int)], key: Int): List[Int] = pairs.filter((k, _) => k == key).map((_, v) => v)
fn same[T](found: T, expected: T) {
  assert(found == expected, "the RDD gave ${found}, and the List ${expected}")
  println(found)
}
let listPairs = (0..24).map(n => (n * n % 11, n % 7))
let rddPairs = parallelize(listPairs, 3)
)";

class ProgramWriter {
 public:
  explicit ProgramWriter(int seed) : random_(seed) {}

  std::string write(int pipelines) {
    for (int i = 0; i < pipelines; ++i) write_pipeline();
    return program_;
  }

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }

  /// The step on the latest RDD and on the latest List.
  std::pair<std::string, std::string> spell(const Step& step) {
    const std::string number = std::to_string(2 + below(6));
    const auto fill = [&](const std::string& form, const std::string& kind) {
      const std::string text =
          replace_all(replace_all(form, "@", kind + std::to_string(latest_)), "#", number);
      return replace_all(text, "~", kind + "Pairs");
    };
    return {fill(step.on_rdd, "rdd"), fill(step.on_list, "list")};
  }

  void bind(const std::pair<std::string, std::string>& forms) {
    program_ += fmt::format("let rdd{0} = {1}\nlet list{0} = {2}\n", ++latest_, forms.first, forms.second);
  }

  void write_pipeline() {
    const std::size_t rows = below(8) == 0 ? below(3) : below(150);
    bind({fmt::format("range(0, {}, partitions = {})", rows, 1 + below(9)), fmt::format("0..{}", rows)});
    Row row = kInt;
    bool ordered = true;
    for (std::size_t steps = 2 + below(7); steps > 0;) {
      const Step& step = kSteps[below(kSteps.size())];
      const bool fits = step.from == kAny ? below(3) == 0 : step.from == row;
      if (!fits || (!ordered && (step.order == kNeeds || step.order == kNeedsAndLoses))) continue;
      bind(spell(step));
      if (step.to != kAny) row = step.to;
      ordered = step.order == kMakes || (ordered && step.order != kLoses && step.order != kNeedsAndLoses);
      --steps;
    }

    // One action alone lets the compiler fuse the whole pipeline into it, and two make it share the RDD.
    const std::size_t actions = below(3);
    if (actions != 0)
      compare(ordered ? Step{kAny, kAny, kKeeps, "@.collect()", "@"}
                      : Step{kAny, kAny, kKeeps, "@.collect().sorted()", "@.sorted()"});
    if (actions != 1) compare(kActions[below(kActions.size())]);
  }

  void compare(const Step& action) {
    const auto [on_rdd, on_list] = spell(action);
    program_ += fmt::format("same({}, {})\n", on_rdd, on_list);
  }

  std::mt19937 random_;
  std::string program_ = kPrelude;
  int latest_ = 0;
};

/// PIPE_PIPELINE_SEEDS sets how many programs are tried.
TEST(pipelines, AgreeWithLists) {
  const char* seeds = std::getenv("PIPE_PIPELINE_SEEDS");
  for (int seed = 0; seed < (seeds != nullptr ? std::stoi(seeds) : 12); ++seed) {
    const Workspace workspace;
    const std::string program = ProgramWriter(seed).write(8);
    write_file(workspace.folder() / "job.pipe", program);
    SCOPED_TRACE(fmt::format("seed {}:\n{}", seed, program));

    const Outcome optimized = workspace.run("\"$PIPEC\" run job.pipe");
    ASSERT_EQ(optimized.status, 0) << optimized.err;
    const Outcome plain = workspace.run("\"$PIPEC\" run --no-optimize job.pipe");
    ASSERT_EQ(plain.status, 0) << plain.err;
    ASSERT_EQ(optimized.out, plain.out);
  }
}

}  // namespace
}  // namespace pipec::test
