// saveAsTextFile.
#include "runtime/io/save/save.h"
#include "runtime/io/text/block_writer.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt {
namespace {

class LineWriter final : public PartWriter {
 public:
  LineWriter(const Type* type, OutputFile& file) : type_(type), buffer_(file) {}

  bool push(Batch batch) override {
    if (type_->kind == Kind::kString) {
      push_strings(reinterpret_cast<const String*>(batch.rows), batch.count);
      return true;
    }
    for (std::size_t i = 0; i < batch.count; ++i) {
      append_text_form(forms_, type_, batch.rows + i * type_->words);
      forms_ += '\n';
      if (forms_.size() < kFormBytes && i + 1 < batch.count) continue;
      buffer_.append(forms_);
      forms_.clear();
    }
    return true;
  }

  void finish() override { buffer_.finish(); }

 private:
  static constexpr std::size_t kFormBytes = 8 << 10;
  static constexpr std::size_t kPrefetchDistance = 16;

  void push_strings(const String* lines, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
      // After a sort, long Strings lie scattered in memory.
      if (i + kPrefetchDistance < count) {
        const String& ahead = lines[i + kPrefetchDistance];
        __builtin_prefetch(ahead.bytes());
        __builtin_prefetch(ahead.bytes() + ahead.size());
      }
      buffer_.append(lines[i]);
      *buffer_.cursor++ = '\n';
    }
  }

  const Type* type_;
  BlockWriter buffer_;
  std::string forms_;
};

class LinesFormat final : public SaveFormat {
 public:
  std::string extension() const override { return ""; }

  std::unique_ptr<PartWriter> open(const Type* row_type, OutputFile& file, bool) const override {
    return std::make_unique<LineWriter>(row_type, file);
  }
};

}  // namespace

extern "C" void pipe_save_lines(const Type*, const Reference* rows, const SaveOptions* options, Site site) {
  save_rdd("saveAsTextFile", node_of(*rows), LinesFormat(), *options, site);
}

}  // namespace pipec::rt
