#include "runtime/io/text/block_writer.h"

namespace pipec::rt {

void BlockWriter::write_block() {
  file_.write({storage_.get(), kBlockBytes});
  const std::size_t beyond = cursor - limit_;
  std::memcpy(storage_.get(), limit_, beyond);
  cursor = storage_.get() + beyond;
}

void BlockWriter::append_in_blocks(std::string_view text) {
  do {
    make_room();
    const std::size_t copied = text.copy(cursor, limit_ - cursor);
    cursor += copied;
    text.remove_prefix(copied);
  } while (!text.empty());
}

}  // namespace pipec::rt
