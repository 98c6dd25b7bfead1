#pragma once

#include <memory>
#include <string>

#include "runtime/io/codecs/codecs.h"
#include "runtime/io/save/save.h"

namespace pipec::rt {

/// How the parts of one save are written.
struct PartSettings {
  FileSystem& files;
  std::string folder;
  const SaveFormat& format;
  const Type* row_type;
  Compression compression;
  int partitions;
  /// The parts are only pieces of one file.
  bool are_joined;

  /// All names of one save are equally long, so that name order is the order of the partitions.
  std::string name_of_part(int partition) const;
};

/// One part being written.
class PartFile final : public RowSink {
 public:
  /// `name` is relative to the settings' folder.
  PartFile(const PartSettings& settings, const std::string& name, bool starts_file = true);

  bool push(Batch batch) override { return writer_->push(batch); }
  bool takes_columns() const override { return writer_->takes_columns(); }
  bool push_columns(ColumnBatch batch) override { return writer_->push_columns(batch); }
  void close();

 private:
  std::unique_ptr<OutputFile> file_;
  std::unique_ptr<PartWriter> writer_;
};

}  // namespace pipec::rt
