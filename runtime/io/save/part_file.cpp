#include "runtime/io/save/part_file.h"

#include "runtime/io/fs/paths.h"

namespace pipec::rt {

PartFile::PartFile(const PartSettings& settings, const std::string& name, bool starts_file)
    : file_(settings.files.create(join_path(settings.folder, name))) {
  if (settings.compression != Compression::kNone)
    file_ = codecs().compress(std::move(file_), settings.compression);
  writer_ = settings.format.open(settings.row_type, *file_, starts_file);
}

void PartFile::close() {
  writer_->finish();
  writer_.reset();
  file_->close();
}

}  // namespace pipec::rt
