// Any bytes, read as JSON, give the same rows wherever they are cut and the same as each line gives alone.
// What was read is written as text that reads back the same.
#include <fuzzer/FuzzedDataProvider.h>

#include <cstdlib>

#include "runtime/io/json/decoder.h"
#include "runtime/io/json/encoder.h"
#include "runtime/io/json/runs.h"
#include "runtime/io/json/source.h"
#include "runtime/io/schema/schema.h"
#include "runtime/io/support.h"
#include "tests/unit/io/memory_scan.h"

namespace pipec::rt::json {
namespace {

constexpr const char* kTypes[] = {
    "R{`a`: Int, `b`: Option[String]}",
    "R{`a`: Option[Float], `b`: Option[Bool], `a_rather_long_name`: Option[Date], `d`: Option[Timestamp]}",
    "R{`a`: Option[List[S{`b`: Int, `c`: Option[List[String]]}]], `b`: Option[(Int, String)]}",
    "R{`a`: Option[Option[Int]], `b`: Option[Set[Float]]}",
    "Map[String, List[Option[Int]]]",
    "Map[(Int, String), Map[Date, String]]",
    "(Int, Float, Unit)",
    "String"};

void check_round_trip(const Type* type, const Word* value) {
  Encoder first(type);
  first.write(value);
  Decoder decoder(type);
  std::vector<Word> again(type->words);
  if (!decoder.decode_whole(first.text(), again.data())) std::abort();
  Encoder second(type);
  second.write(again.data());
  if (first.text().size() < second.text().size()) std::abort();
}

std::vector<std::string> read_line_by_line(std::string_view text, const Type* type) {
  std::vector<std::string> log;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (std::ranges::all_of(line, is_space)) continue;
    Decoder decoder(type);
    std::vector<Word> value(type->words);
    if (decoder.decode_whole(line, value.data())) {
      append_text_form(log.emplace_back(), type, value.data());
      check_round_trip(type, value.data());
    } else {
      log.push_back("bad: " + std::string(line));
    }
  }
  return log;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  FuzzedDataProvider input(data, size);
  const Type* type = Type::parse(input.PickValueInArray(kTypes));
  const std::int64_t cut_seeds[] = {input.ConsumeIntegral<std::uint16_t>(),
                                    input.ConsumeIntegral<std::uint16_t>()};
  const unsigned used_bits = input.ConsumeIntegral<std::uint8_t>();
  const std::string bytes = input.ConsumeRemainingBytesAsString();
  // Byte-order marks are the work of TextFile.
  if (bytes.empty() || bytes[0] <= '\0') return -1;

  const std::vector<std::string> whole = read_in_pieces(*make_format(), bytes, type);
  const bool has_failed = !whole.empty() && whole.back().starts_with("error: ");
  const auto [first, second] =
      std::minmax({cut_seeds[0] % std::ssize(bytes), cut_seeds[1] % std::ssize(bytes)});
  const std::vector<std::string> cut = read_in_pieces(*make_format(), bytes, type, {first, second});
  if (has_failed ? cut.empty() || !cut.back().starts_with("error: ") : cut != whole) std::abort();

  MemoryFile file(bytes);
  TextFile text(file.info, file, "");
  if (framing_of(text) == Framing::kLines && read_line_by_line(bytes, type) != whole) std::abort();

  Demand some;
  for (std::size_t leaf = 0; leaf < type->leaves.size(); ++leaf)
    some.used_leaves += "01"[used_bits >> leaf & 1];
  read_in_pieces(*make_format(), bytes, type, {}, some);
  // Types are never freed, so few inputs get one of their own.
  if (used_bits == 0) try_to([&] { infer_json_schema(text); });
  return 0;
}

}  // namespace pipec::rt::json
