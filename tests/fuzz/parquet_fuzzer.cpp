// Any bytes, read as Parquet, give rows or an error. Start it on a folder of small Parquet files, with
// `-malloc_limit_mb` to catch sizes that are believed too readily.
#include "runtime/io/parquet/parquet.h"
#include "runtime/io/support.h"
#include "tests/unit/io/memory_scan.h"

namespace pipec::rt {
namespace {

/// Runs let a few bytes stand for billions of rows.
constexpr std::size_t kMostRows = 2000;

/// The same shape, with each value read as another type that it may fit.
const Type* with_other_values(const Type* type) {
  std::vector<const Type*> parts;
  for (const Type* part : type->parts) parts.push_back(with_other_values(part));
  switch (type->kind) {
    case Kind::kInt:
      return Type::of(Kind::kString);
    case Kind::kFloat:
      return Type::of(Kind::kInt);
    case Kind::kDate:
      return Type::of(Kind::kTimestamp);
    case Kind::kTimestamp:
      return Type::of(Kind::kDate);
    case Kind::kOption:
      return parts[0];
    case Kind::kRecord:
      return Type::of(Kind::kTuple, parts);
    default:
      return Type::of(type->kind, parts);
  }
}

void read(std::string_view bytes, const Type* type, const Demand& demand) {
  std::vector<std::string> log;
  MemoryScan scan(bytes, {0, std::ssize(bytes)}, type, demand, log);
  scan.most_rows = kMostRows;
  try_to([&] { parquet_module().make_reader()->read(scan); });
}

}  // namespace

// The fuzzer sees the coverage only of what is loaded when it starts.
extern "C" int LLVMFuzzerInitialize(int*, char***) {
  parquet_module();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  if (!bytes.starts_with('P')) return -1;
  MemoryFile file(bytes);
  const Type* type = nullptr;
  try_to([&] { type = parquet_module().row_type_of(file.info, file); });
  if (type == nullptr) return 0;

  read(bytes, type, {});
  read(bytes, with_other_values(type), {});
  const Word zero[2] = {};
  Demand filtered;
  for (int leaf = 0; leaf < std::ssize(type->leaves); ++leaf) {
    filtered.used_leaves += "01"[leaf % 2];
    if (type->leaves[leaf].type->parts.empty())
      filtered.conditions.push_back({leaf, Comparison::kGreaterOrEqual, zero});
  }
  read(bytes, type, filtered);
  return 0;
}

}  // namespace pipec::rt
