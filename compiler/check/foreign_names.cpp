#include "compiler/check/foreign_names.h"

#include <algorithm>
#include <ranges>

namespace pipec::check {
namespace {

struct Advice {
  std::string_view names;  // Parted by spaces.
  std::string_view hint;
};

constexpr std::string_view kNoContext =
    "Pipe needs no context or session: call `textFile(path)`, `parallelize(list)` and the rest directly";

constexpr Advice kValues[] = {
    {"sc spark ctx sparkContext SparkContext SparkSession SparkConf sqlContext jsc", kNoContext},
    {"null nil NULL Null undefined",
     "there is no null: a value that may be missing is an Option, `None` or `Some(x)`"},
    {"True TRUE", "write `true`"},
    {"False FALSE", "write `false`"},
    {"Nil", "the empty List is `[]`"},
    {"none", "write `None`"},
    {"pass", "an empty block, `{}`, does nothing"},
    {"math Math",
     "call `sqrt(x)`, `abs(x)` and the rest directly; the constants are `PI`, `INFINITY` and `NAN`"},
    {"StorageLevel", "name the level directly: `persist(MEMORY_AND_DISK)`"},
    {"OFF_HEAP", "there is no heap to avoid: write `MEMORY_AND_DISK`"},
    {"args argv sys", "declare each option of the job as a `param`: `param input: String`"},
    {"defaultParallelism defaultMinPartitions",
     "partition counts never depend on the machine; leave the count out, or write a number"},
    {"System console", "print with `println(x)`, and read the environment with `env(name)`"},
};

constexpr Advice kFunctions[] = {
    // Spark's context.
    {"SparkContext SparkSession SparkConf JavaSparkContext getOrCreate sparkContext context", kNoContext},
    {"broadcast",
     "a lambda captures Lists and Maps as they are, so just use the value: `rows.map(x => table[x])`"},
    {"accumulator longAccumulator doubleAccumulator collectionAccumulator",
     "write `let bad = counter(\"bad lines\")`, then `bad.add(1)` and `bad.value()`"},
    {"destroy", "a captured value is freed by itself; leave this out"},
    {"addFile addPyFile addJar", "share code with `import \"lib/parse.pipe\"`, and read data by its path"},
    {"setLogLevel", "there is no log; `pipec run --quiet` hides the progress"},
    {"makeRDD parallelizePairs parallelizeDoubles", "write `parallelize(list)`"},
    {"emptyRDD", "write `parallelize[Int]([])`, with the type of the rows"},
    {"setCheckpointDir getCheckpointFile", "`checkpoint()` needs no folder"},
    {"localCheckpoint", "write `checkpoint()`"},
    {"stop close", "a job ends after its last statement; leave this out"},
    {"sequenceFile objectFile pickleFile hadoopFile newAPIHadoopFile hadoopRDD newAPIHadoopRDD binaryFiles "
     "binaryRecords",
     "read with `textFile`, `wholeTextFiles`, `csv[T]`, `json[T]` or `parquet[T]`"},
    // Spark's RDDs.
    {"mapToPair mapToDouble",
     "write `map`; any RDD of pairs has the keyed operations: `rows.map(x => (x, 1))`"},
    {"flatMapToPair flatMapToDouble", "write `flatMap`"},
    {"mapPartitionsToPair mapPartitionsToDouble", "write `mapPartitions`"},
    {"mapPartitionsWithSplit mapPartitionsWithContext", "write `mapPartitionsWithIndex((i, rows) => rows)`"},
    {"treeAggregate", "write `aggregate(zero, add, merge)`"},
    {"treeReduce", "write `reduce(f)`"},
    {"repartitionAndSortWithinPartitions", "write `partitionBy(n).sortWithinPartitions((key, _) => key)`"},
    {"reduceByKeyLocally", "write `reduceByKey(f).collectAsMap()`"},
    {"foreachPartition foreachPartitionAsync", "write `glom().foreach(rows => ...)`"},
    {"collectPartitions", "write `glom().collect()`"},
    {"barrier withResources", "tasks have no settings of their own; leave this out"},
    {"leftJoin", "write `leftOuterJoin`"},
    {"rightJoin", "write `rightOuterJoin`"},
    {"sortByValue", "write `sortBy((_, value) => value)`"},
    {"countDistinct", "write `distinct().count()`"},
    {"foreachAsync forEach", "write `foreach`"},
    {"zipWithUniqueId enumerate", "write `zipWithIndex()`"},
    {"zipPartitions", "write `a.glom().zip(b.glom()).flatMap((left, right) => ...)`"},
    {"groupWith", "write `cogroup`"},
    {"filterByRange", "write `filter((key, _) => key >= low && key <= high)`"},
    {"sampleByKey sampleByKeyExact", "write `filter((key, value) => random((key, value)) < fractions[key])`"},
    {"countApprox countAsync", "write `count()`"},
    {"countByValueApprox", "write `countByValue()`"},
    {"countByKeyApprox", "write `countByKey()`"},
    {"countApproxDistinctByKey", "write `distinct().countBy((key, _) => key)`"},
    {"sumApprox", "write `sum()`"},
    {"meanApprox avg average", "write `mean()`"},
    {"popStdev stddev std", "write `stdev()`"},
    {"popVariance", "write `variance()`"},
    {"toLocalIterator collectAsync toArray toSeq",
     "write `collect()` for an RDD, or `toList()` for a Map or a Set"},
    {"takeAsync limit", "write `take(n)`"},
    {"saveAsObjectFile saveAsSequenceFile saveAsPickleFile saveAsHadoopFile saveAsNewAPIHadoopFile "
     "saveAsHadoopDataset saveAsNewAPIHadoopDataset write",
     "write `saveAsParquet(path)`, `saveAsCsv(path)`, `saveAsJson(path)` or `saveAsTextFile(path)`"},
    {"partitions numPartitions", "write `getNumPartitions()`"},
    {"partitioner dependencies getStorageLevel isCheckpointed",
     "`toDebugString()` shows how an RDD is partitioned and kept"},
    {"HashPartitioner Partitioner", "write `partitionBy(n)`, or `partitionBy(n, key => index)`"},
    {"RangePartitioner", "write `sortByKey(partitions = n)`"},
    {"setName", "RDDs have no names; reports show their source lines"},
    {"toDF toDS rdd toJavaRDD createDataFrame", "there are only RDDs; rows with named columns are records"},
    {"select withColumn", "write `map`, with a record or a tuple for the new row"},
    {"where", "write `filter`"},
    {"orderBy sort sortWith", "write `sortBy(x => key)`, or `sorted()` for a List"},
    {"dropDuplicates unique", "write `distinct()`"},
    {"unionAll", "write `union`"},
    // Scala, Java and Python.
    {"len size", "write `length()`, or `count()` for an RDD"},
    {"nonEmpty", "write `!items.isEmpty()`"},
    {"head", "write `first()`"},
    {"headOption", "write `get(0)`"},
    {"tail", "write `drop(1)`"},
    {"forall", "write `all`"},
    {"foldLeft", "write `fold(initial, (acc, x) => ...)`"},
    {"filterNot", "write `filter(x => !...)`"},
    {"append", "write `push(x)` on a `var`, or `items + [x]`"},
    {"put", "write `m[key] = value` on a `var`"},
    {"items entrySet", "write `toList()`, or loop with `for (k, v) in m { }`"},
    {"keySet", "write `keys()`"},
    {"containsKey has", "write `contains`"},
    {"getOrDefault", "write `getOrElse`"},
    {"isDefined isPresent", "write `isSome()`"},
    {"equals", "compare with `==`"},
    {"swap", "write `(pair._2, pair._1)`"},
    {"str", "write `toString()`"},
    {"int toLong parseInt", "write `toInt()`"},
    {"float toDouble doubleValue", "write `toFloat()`"},
    {"lower", "write `toLowerCase()`"},
    {"upper", "write `toUpperCase()`"},
    {"strip", "write `trim()`"},
    {"charAt", "write `substring(i, i + 1)`, or `chars()`"},
    {"printf", "write `println(\"${x.fixed(2)}\")`"},
    {"List Seq Array list", "a List is written `[1, 2, 3]`"},
    {"dict HashMap", "write `Map()`, or `[(\"a\", 1)].toMap()`"},
    {"set HashSet", "write `Set()`, or `[1, 2].toSet()`"},
    {"Tuple2", "a pair is written `(a, b)`"},
    {"Option None", "write `Some(x)` or `None`"},
};

constexpr Advice kTypes[] = {
    {"Long Integer Short Byte int long i64", "write `Int`, which has 64 bits"},
    {"Double double float f64 Decimal", "write `Float`, which has 64 bits"},
    {"Boolean boolean", "write `Bool`"},
    {"str Str Char Text", "write `String`"},
    {"Array Seq Vector Iterable Iterator ArrayList", "write `List[T]`"},
    {"HashMap Dict dict", "write `Map[K, V]`"},
    {"Optional", "write `Option[T]`"},
    {"Tuple Tuple2 Pair", "a tuple type is written `(String, Int)`"},
    {"void Void None", "write `Unit`"},
    {"Any Object", "use a type parameter: `fn f[T](x: T)`"},
    {"JavaRDD JavaPairRDD PairRDD DataFrame Dataset", "write `RDD[T]`, or `RDD[(K, V)]` for pairs"},
    {"DateTime Instant", "write `Timestamp`"},
};

struct LabelAdvice : Advice {
  std::string_view parameter;  // That the function must have for the advice to hold.
};

constexpr LabelAdvice kLabels[] = {
    {{"numPartitions numSlices minPartitions numTasks", "write `partitions`"}, "partitions"},
    {{"key ord ordering", "write `by`"}, "by"},
    {{"num numPartitions", "write `n`"}, "n"},
    {{"shuffle", "`coalesce(n)` never shuffles, and `repartition(n)` always does"}, "n"},
    {{"preservesPartitioning", "leave it out"}, "rows"},
    {{"zeroValue", "write `zero`"}, "zero"},
    {{"zeroValue", "write `initial`"}, "initial"},
    {{"seqOp seqFunc mergeValue", "write `add`"}, "add"},
    {{"combOp combFunc mergeCombiners", "write `merge`"}, "merge"},
    {{"sep delimiter", "write `separator`"}, "separator"},
};

bool is_about(const Advice& advice, std::string_view name) {
  return std::ranges::contains(advice.names | std::views::split(' '), name,
                               [](auto word) { return std::string_view(word); });
}

std::string_view find_hint(std::span<const Advice> table, std::string_view name) {
  for (const Advice& advice : table) {
    if (is_about(advice, name)) return advice.hint;
  }
  return "";
}

}  // namespace

std::string_view hint_for_foreign_value(std::string_view name) {
  return find_hint(kValues, name);
}

std::string_view hint_for_foreign_function(std::string_view name) {
  return find_hint(kFunctions, name);
}

std::string_view hint_for_foreign_type(std::string_view name) {
  return find_hint(kTypes, name);
}

std::string_view hint_for_foreign_label(std::string_view name, std::span<const std::string_view> parameters) {
  for (const LabelAdvice& advice : kLabels) {
    if (is_about(advice, name) && std::ranges::contains(parameters, advice.parameter)) return advice.hint;
  }
  return "";
}

}  // namespace pipec::check
