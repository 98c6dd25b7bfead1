// Small things that readers and writers share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/abi/error.h"
#include "runtime/abi/rows.h"
#include "runtime/schedule/actions.h"

namespace pipec::rt {

/// Throws a JobError, with a `hint:` line unless `hint` is empty.
[[noreturn]] void fail_with_hint(std::string message, std::string_view hint);

/// Text from a file, made safe and short enough for a message, in backquotes.
std::string quote_excerpt(std::string_view text);

std::vector<Word> row_of(const Type* type, ColumnBatch batch, std::size_t row);

class DiscardingSink final : public RowSink {
 public:
  bool push(Batch /*batch*/) override { return true; }
  bool takes_columns() const override { return true; }
  bool push_columns(ColumnBatch /*batch*/) override { return true; }
};

/// For tidying up, where a failure harms nothing and must not hide an earlier one.
template <typename Work>
void try_to(const Work& work) {
  try {
    work();
  } catch (const JobError&) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace pipec::rt
