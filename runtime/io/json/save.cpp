// `saveAsJson`.
#include "runtime/io/save/save.h"

#include "runtime/io/json/encoder.h"

namespace pipec::rt::json {
namespace {

constexpr std::size_t kBlockBytes = 256 << 10;

class LinesWriter : public PartWriter {
 public:
  LinesWriter(const Type* row_type, OutputFile& file)
      : encoder_(row_type), row_words_(row_type->words), file_(file) {}

  bool push(Batch batch) override {
    for (std::size_t i = 0; i < batch.count; ++i) {
      encoder_.write(batch.rows + i * row_words_);
      encoder_.end_line();
      if (encoder_.text().size() >= kBlockBytes) flush();
    }
    return true;
  }

  void finish() override { flush(); }

 private:
  void flush() {
    file_.write(encoder_.text());
    encoder_.clear();
  }

  Encoder encoder_;
  const std::size_t row_words_;
  OutputFile& file_;
};

class LinesFormat : public SaveFormat {
 public:
  std::string extension() const override { return ".json"; }
  std::unique_ptr<PartWriter> open(const Type* row_type, OutputFile& file,
                                   bool /*starts_file*/) const override {
    return std::make_unique<LinesWriter>(row_type, file);
  }
};

}  // namespace

extern "C" void pipe_save_json(const Type* /*row_type*/, const Reference* rows, const SaveOptions* options,
                               Site site) {
  save_rdd("saveAsJson", node_of(*rows), LinesFormat(), *options, site);
}

}  // namespace pipec::rt::json
