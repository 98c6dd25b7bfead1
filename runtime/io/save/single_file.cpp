#include "runtime/io/save/single_file.h"

#include <utility>

#include "runtime/io/fs/paths.h"
#include "runtime/io/support.h"
#include "runtime/schedule/interrupt.h"
#include "runtime/schedule/jobs.h"

namespace pipec::rt {
namespace {

constexpr const char* kName = "whole";

class EndToEnd final : public PartJoiner {
 public:
  explicit EndToEnd(OutputFile& file) : file_(file) {}

  void append(const FileInfo& part, InputFile& input) override {
    for_each_block(input, 0, part.size, [&](std::string_view bytes) { file_.write(bytes); });
  }

 private:
  OutputFile& file_;
};

}  // namespace

std::unique_ptr<PartJoiner> SaveFormat::join(const Type* /*row_type*/, OutputFile& file) const {
  return std::make_unique<EndToEnd>(file);
}

SingleFile::SingleFile(const PartSettings& settings)
    : settings_(settings), joins_early_(rank_count() == 1), is_written_(settings.partitions + 1) {}

void SingleFile::note_written(int partition) {
  if (!joins_early_) return;
  std::unique_lock lock(mutex_);
  is_written_[partition] = true;
  if (std::exchange(is_joining_, true)) return;
  while (is_written_[next_]) {
    lock.unlock();
    join_next();
    lock.lock();
  }
  is_joining_ = false;
}

std::string SingleFile::finish() {
  return decide([&](bool /*repeated*/) {
    while (next_ < settings_.partitions) join_next();
    joiner_->finish();
    file_->close();
    return kName;
  });
}

void SingleFile::join_next() {
  pipe_check_interrupt();
  FileSystem& files = settings_.files;
  if (next_ == 0) {
    file_ = files.create(join_path(settings_.folder, kName));
    joiner_ = settings_.format.join(settings_.row_type, *file_);
  }
  const FileInfo part = files.stat(join_path(settings_.folder, settings_.name_of_part(next_++)));
  if (!part.exists())
    fail_with_hint("cannot finish the save: " + part.path + " is missing",
                   "all ranks must see the same file system");
  joiner_->append(part, *files.open(part));
  if (joins_early_) files.remove(part.path);
}

}  // namespace pipec::rt
