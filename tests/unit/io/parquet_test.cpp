#include "runtime/io/parquet/parquet.h"

#include <gtest/gtest.h>

#include "runtime/io/json/decoder.h"
#include "tests/unit/io/memory_scan.h"

namespace pipec::rt {
namespace {

struct MemoryOutput final : OutputFile {
  void write(std::string_view more) override { bytes += more; }
  void close() override {}

  std::string bytes;
};

std::string saved(const Type* type, const std::vector<std::string>& rows, std::string_view compression) {
  MemoryOutput file;
  const std::unique_ptr<PartWriter> writer =
      parquet_module().make_writer(compression)->open(type, file, true);
  json::Decoder decoder(type);
  for (const std::string& text : rows) {
    std::vector<Word> row(type->words);
    EXPECT_TRUE(decoder.decode_whole(text, row.data()));
    writer->push({row.data(), 1});
  }
  writer->finish();
  return file.bytes;
}

/// Among the bytes put in are the codes of other encodings, and the starts of huge counts.
TEST(Parquet, DamageToAnyByteGivesAnErrorOrNoMoreRows) {
  const Type* type = Type::parse("(Bool, Option[Int], List[String])");
  const std::vector<std::string> rows = {R"([true,1,["a","b"]])", R"([false,null,[]])", R"([true,1,["a"]])"};
  for (const char* compression : {"none", "snappy", "zstd"}) {
    const std::string sound = saved(type, rows, compression);
    const auto read = [&](const std::string& bytes) {
      return read_in_pieces(*parquet_module().make_reader(), bytes, type);
    };
    ASSERT_EQ(read(sound),
              (std::vector<std::string>{"(true,Some(1),[a, b])", "(false,None,[])", "(true,Some(1),[a])"}));
    for (std::size_t at = 0; at < sound.size(); ++at) {
      for (const char byte : {'\x00', '\x02', '\x08', '\x0a', '\x0c', '\x0e', '\x7e', '\xfe'}) {
        std::string damaged = sound;
        damaged[at] = byte;
        const std::vector<std::string> log = read(damaged);
        ASSERT_TRUE(log.size() <= rows.size() || log.back().starts_with("error: "))
            << compression << ", byte " << at;
      }
    }
  }
}

}  // namespace
}  // namespace pipec::rt
