// Any bytes, read as CSV with any options, give the same rows wherever they are cut, and the same as the
// Tokenizer and the CellReader give alone.
#include <fuzzer/FuzzedDataProvider.h>

#include <cstdlib>

#include "runtime/io/csv/cell_reader.h"
#include "runtime/io/csv/csv_format.h"
#include "runtime/io/text/instruction_sets.h"
#include "tests/unit/io/memory_scan.h"

namespace pipec::rt {
namespace {

constexpr const char* kTypes[] = {"(String, String)",
                                  "(Int, Float)",
                                  "(Option[Float], Option[String], Option[Int])",
                                  "(Date, Option[Timestamp], Option[Bool])",
                                  "R{`a`: String}",
                                  "R{`a`: Float}",
                                  "R{`a`: Int, `b`: Option[String]}"};

/// The log of a tuple's rows, which match their columns by position.
std::vector<std::string> read_plainly(std::string_view bytes, const Type* type, const CsvSettings& settings) {
  MemoryFile file(bytes);
  TextFile text(file.info, file, "");
  std::vector<std::string> log;
  const CsvLayout layout = find_layout(text, settings, type);
  const std::size_t width = layout.columns.size();
  const std::size_t fields = std::min(width, type->parts.size());
  std::vector<Kind> kinds(width, Kind::kUnit);
  for (std::size_t i = 0; i < fields; ++i) kinds[i] = payload_of(type->parts[i])->kind;
  Conventions conventions(layout.dialect, layout.sample(kinds), settings.decimal_mark);
  CellReader cells(conventions, settings.date_format);
  Unquoter unquoter;
  Tokenizer tokenizer(layout.dialect, unquoter);
  const CsvRow& row = tokenizer.row();

  const std::string padded = layout.head + std::string(kReadPadding, '\0');
  std::string_view rest =
      std::string_view(padded).substr(layout.rows_offset, layout.head.size() - layout.rows_offset);
  while (width > 0 && !rest.empty() && tokenizer.next(rest, true) == Tokenizer::Outcome::kRow) {
    if (row.is_blank(width == 1 && kinds[0] != Kind::kString ? 0 : width)) continue;
    std::vector<Word> value(type->words);
    bool is_good = row.width == width && !row.has_stray_text;
    for (std::size_t i = 0; is_good && i < fields; ++i) {
      is_good = cells.read(type->parts[i], row.fields[i], &value[type->offsets[i]]) == Reading::kRead;
    }
    log.push_back(is_good ? "" : "bad: " + std::string(row.text));
    if (is_good) append_text_form(log.back(), type, value.data());
  }
  return log;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const InstructionSet best = scanning_instruction_set();
  FuzzedDataProvider input(data, size);
  const Type* type = Type::parse(input.PickValueInArray(kTypes));
  const CsvSettings settings = {.header = input.ConsumeBool(),
                                .separator = input.PickValueInArray({"", "", ",", ";", " ", "::"}),
                                .decimal_mark = input.PickValueInArray({'\0', '.', ','}),
                                .date_format = input.PickValueInArray({"", "", "%d/%m/%Y"}),
                                .comment = input.PickValueInArray({"", "#", "//"}),
                                .has_backslashes = input.ConsumeBool()};
  scanning_instruction_set() =
      static_cast<InstructionSet>(input.ConsumeIntegralInRange(0, static_cast<int>(best)));
  const std::int64_t cut_seeds[] = {input.ConsumeIntegral<std::uint16_t>(),
                                    input.ConsumeIntegral<std::uint16_t>()};
  const std::string bytes = input.ConsumeRemainingBytesAsString();
  // Other encodings are iconv's work, and the plain reading sees only the sample.
  if (bytes.empty() || bytes.size() >= kSampleBytes || bytes[0] == '\xff' || bytes[0] == '\xfe' ||
      bytes[0] == '\0')
    return -1;

  const std::vector<std::string> whole = read_in_pieces(CsvFormat(settings), bytes, type);
  const auto [first, second] =
      std::minmax({cut_seeds[0] % std::ssize(bytes), cut_seeds[1] % std::ssize(bytes)});
  if (read_in_pieces(CsvFormat(settings), bytes, type, {first, second}) != whole) std::abort();
  const bool is_comparable =
      type->kind == Kind::kTuple && !whole.empty() && !whole.back().starts_with("error: ");
  if (is_comparable && read_plainly(bytes, type, settings) != whole) std::abort();
  return 0;
}

}  // namespace pipec::rt
