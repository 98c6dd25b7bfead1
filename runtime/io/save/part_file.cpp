#include "runtime/io/save/part_file.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/io/fs/paths.h"

namespace pipec::rt {

std::string PartSettings::name_of_part(int partition) const {
  const std::size_t digits = std::max<std::size_t>(5, std::to_string(partitions - 1).size());
  return fmt::format("part-{:0{}}{}{}", partition, digits, format.extension(), extension_of(compression));
}

PartFile::PartFile(const PartSettings& settings, const std::string& name, bool starts_file) {
  const std::string path = join_path(settings.folder, name);
  file_ = settings.are_joined ? settings.files.create_scratch(path) : settings.files.create(path);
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
