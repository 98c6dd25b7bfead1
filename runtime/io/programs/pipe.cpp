// `pipe`: each partition streams through one run of an outside program.
#include <fmt/format.h>

#include <span>

#include "runtime/io/programs/child.h"
#include "runtime/io/text/lines.h"
#include "runtime/io/text/text_window.h"
#include "runtime/schedule/node.h"
#include "runtime/schedule/outside_rows.h"
#include "runtime/schedule/row_origin.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt {
namespace {

constexpr std::size_t kBlockBytes = 128 << 10;

class Conversation : public RowSink {
 public:
  Conversation(const std::vector<std::string>& command, const Type* row_type, RowSink& sink, Site site)
      : child_(command), row_type_(row_type), sink_(sink), site_(site) {}

  bool push(Batch batch) override {
    for (std::size_t i = 0; i < batch.count; ++i) {
      const Word* row = batch.rows + i * row_type_->words;
      if (row_type_->kind == Kind::kString) {
        input_ += as_string(row).view();
      } else {
        append_text_form(input_, row_type_, row);
      }
      input_ += '\n';
    }
    if (input_.size() >= kBlockBytes) send();
    return is_wanted_ && child_.takes_input();
  }

  /// Gives false if the sink stopped.
  bool finish() {
    send();
    child_.end_input();
    for (std::string_view nothing; is_wanted_ && child_.gives_output();) exchange(nothing);
    if (is_wanted_) pass_on(output_.size());
    if (is_wanted_) child_.finish();
    return is_wanted_;
  }

 private:
  void send() {
    for (std::string_view rest = input_; !rest.empty() && is_wanted_ && child_.takes_input();) exchange(rest);
    input_.clear();
  }

  void exchange(std::string_view& input) {
    const std::size_t before = output_.size();
    child_.exchange(input, output_);
    std::string_view fresh = std::string_view(output_).substr(before);
    if (fresh.ends_with('\r')) fresh.remove_suffix(1);  // It may be half of a CRLF.
    if (const std::size_t last = fresh.find_last_of("\r\n"); last != std::string_view::npos)
      pass_on(before + last + 1);
    if (output_.size() > kMaxRowBytes)
      throw JobError(fmt::format("the program wrote a line of more than {} MiB", kMaxRowBytes >> 20), site_);
  }

  /// Pushes the lines in the first `size` bytes of the output.
  void pass_on(std::size_t size) {
    output_.reserve(output_.size() + kReadPadding);
    std::string_view lines[kBatchRows];
    String rows[kBatchRows];
    for (std::string_view text(output_.data(), size); is_wanted_ && !text.empty();) {
      const std::size_t count = cut_lines(text, lines, kBatchRows);
      for (std::size_t i = 0; i < count; ++i) rows[i] = String::borrow(lines[i].data(), lines[i].size());
      try {
        is_wanted_ = sink_.push({reinterpret_cast<const Word*>(rows), count});
      } catch (const RowError& error) {
        throw static_cast<const JobError&>(error);  // Its row is none of the input's.
      }
    }
    output_.erase(0, size);
  }

  Child child_;
  const Type* const row_type_;
  RowSink& sink_;
  const Site site_;
  std::string input_;
  std::string output_;
  bool is_wanted_ = true;
};

class PipeNode final : public Node, public OutsideRows {
 public:
  PipeNode(const NodePtr& parent, std::vector<std::string> command, Site site)
      : Node("pipe", Type::of(Kind::kString), {parent}, site), command_(std::move(command)) {}

  void plan() override { partitions = parents[0]->partitions; }
  Needs needs(int partition) const override { return {.parents = {{parents[0].get(), partition}}}; }

  bool compute(int partition, const Demand& /*demand*/, RowSink& sink, Task& task) override {
    task.guesses = Task::Guesses::kForbidden;
    Conversation conversation(command_, parents[0]->row_type, sink, site);
    task.read(*parents[0], partition, {}, conversation);
    return conversation.finish();
  }

 private:
  const std::vector<std::string> command_;
};

}  // namespace

extern "C" void pipe_rdd_pipe(Reference* result, const Type* /*row_type*/, const Reference* rows,
                              const List* command, Site site) {
  std::vector<std::string> words;
  for (const String& word : std::span(static_cast<const String*>(command->data), command->length())) {
    if (word.view().contains('\0')) throw JobError("the command holds a NUL character", site);
    words.emplace_back(word.view());
  }
  if (words.empty()) throw JobError("the command is empty, but must name a program", site);
  *result = make_rdd(std::make_shared<PipeNode>(node_of(*rows), std::move(words), site));
}

}  // namespace pipec::rt
