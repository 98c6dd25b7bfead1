#include "runtime/schedule/printing.h"

#include <condition_variable>
#include <map>
#include <mutex>

#include "runtime/cluster/cluster.h"
#include "runtime/cluster/kill_points.h"
#include "runtime/schedule/capacity.h"
#include "runtime/schedule/interrupt.h"
#include "runtime/schedule/jobs.h"
#include "runtime/schedule/results.h"
#include "runtime/schedule/row_count.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt {
namespace {

/// Some text for one stream, after a byte that names the stream.
using Chunk = std::string;

void print_chunk(std::string_view chunk) {
  kill_point("print");
  cluster().print(static_cast<Stream>(chunk.front()), chunk.substr(1));
}

/// Gathers what this thread's task prints.
class TaskOutput {
 public:
  static TaskOutput*& current() {
    thread_local TaskOutput* output = nullptr;
    return output;
  }

  explicit TaskOutput(std::function<void(Chunk)> emit) : emit_(std::move(emit)) { current() = this; }
  TaskOutput(const TaskOutput&) = delete;
  ~TaskOutput() { current() = nullptr; }

  /// The text to append to.
  std::string& text_for(Stream stream) {
    constexpr std::size_t kChunkBytes = 64 << 10;
    if (chunk_.size() >= kChunkBytes || !chunk_.starts_with(static_cast<char>(stream))) {
      flush();
      chunk_ = static_cast<char>(stream);
    }
    return chunk_;
  }

  /// Runs the task. What it printed before an error comes out too.
  std::string count(Node& node, int partition, Task& task) {
    std::int64_t rows = 0;
    try {
      rows = count_rows(node, partition, task, /*order_matters=*/true);
    } catch (const JobError&) {
      flush();
      throw;
    }
    flush();
    return WireWriter().number(rows).take();
  }

 private:
  void flush() {
    if (!chunk_.empty()) emit_(std::exchange(chunk_, {}));
  }

  std::function<void(Chunk)> emit_;
  Chunk chunk_;
};

/// Prints for the earliest unfinished partition at once. Later ones queue a little, and then wait.
class OrderedPrinter {
 public:
  void print(int partition, Chunk chunk) {
    constexpr std::size_t kMostQueuedBytes = 8 << 20;
    std::unique_lock lock(mutex_);
    moved_.wait(lock,
                [&] { return partition == head_ || partition > last_ || queued_bytes_ < kMostQueuedBytes; });
    if (partition == head_) {
      print_chunk(chunk);
    } else if (partition <= last_) {
      queued_bytes_ += chunk.size();
      waiting_[partition].chunks.push_back(std::move(chunk));
    }
  }

  void finish(int partition) {
    const std::scoped_lock lock(mutex_);
    waiting_[partition].finished = true;
    while (head_ < last_ && waiting_[head_].finished) {
      waiting_.erase(head_++);
      for (const Chunk& chunk : std::exchange(waiting_[head_].chunks, {})) {
        queued_bytes_ -= chunk.size();
        print_chunk(chunk);
      }
    }
    moved_.notify_all();
  }

  /// Nothing past this partition will be printed.
  void end_at(int partition) {
    const std::scoped_lock lock(mutex_);
    last_ = std::min(last_, partition);
    moved_.notify_all();
  }

 private:
  struct Waiting {
    std::vector<Chunk> chunks;
    bool finished = false;
  };

  std::mutex mutex_;
  std::condition_variable moved_;
  std::map<int, Waiting> waiting_;
  std::size_t queued_bytes_ = 0;
  int head_ = 0;
  int last_ = INT32_MAX;
};

std::int64_t print_as_it_comes(Node& node) {
  OrderedPrinter printer;
  const auto work = [&](int partition, Task& task, RowSink* /*rows*/) {
    task.guesses = Task::Guesses::kForbidden;
    try {
      TaskOutput output([&](Chunk chunk) { printer.print(partition, std::move(chunk)); });
      std::string summary = output.count(node, partition, task);
      printer.finish(partition);
      return summary;
    } catch (...) {
      printer.end_at(partition);
      throw;
    }
  };
  std::int64_t total = 0;
  run_on_all_partitions(node, "foreach", nullptr, work,
                        [&](ResultStage::Result& result) { total += WireReader(result.summary).number(); });
  return total;
}

/// Enough to keep all threads busy, and so few that little text waits to be printed.
int partitions_printed_together(Node& node) {
  constexpr int kTasksPerThread = 2;
  constexpr int kMostStages = 64;
  ensure_planned(node);
  return std::max(kTasksPerThread * capacity().most_threads * rank_count(), node.partitions / kMostStages);
}

/// Any rank may have to take over the printing, so the chunks go to all of them, as rows that can spill.
std::int64_t print_on_all_ranks(Node& node) {
  struct Printer final : RowSink {
    bool push(Batch batch) override {
      const auto* chunks = reinterpret_cast<const String*>(batch.rows);
      for (std::size_t i = 0; i < batch.count; ++i) print_chunk(chunks[i].view());
      return true;
    }
  } printer;

  const auto work = [&](int partition, Task& task, RowSink* rows) {
    TaskOutput output([&](Chunk chunk) {
      const std::size_t size = chunk.size();
      chunk.resize(size + kReadPadding);
      const String row = String::borrow(chunk.data(), size);
      rows->push({reinterpret_cast<const Word*>(&row), 1});
    });
    return output.count(node, partition, task);
  };
  std::int64_t total = 0;
  const auto print = [&](ResultStage::Result& result) {
    pipe_check_interrupt();
    result.rows->read(result.rows->all(), printer);
    if (!result.error) total += WireReader(result.summary).number();
    return true;
  };
  run_in_stretches(node, "foreach", Type::of(Kind::kString), work, print, partitions_printed_together(node));
  return total;
}

}  // namespace

std::int64_t count_and_print(Node& node) {
  return cluster().size() == 1 ? print_as_it_comes(node) : print_on_all_ranks(node);
}

extern "C" void pipe_print(const Type* type, const Word* value, std::int64_t end_line,
                           std::int64_t to_error) {
  const Stream stream = to_error != 0 ? Stream::kError : Stream::kOutput;
  const auto append = [&](std::string& text) {
    append_text_form(text, type, value);
    if (end_line != 0) text += '\n';
  };
  if (TaskOutput* output = TaskOutput::current()) return append(output->text_for(stream));

  pipe_check_interrupt();
  thread_local Chunk chunk;
  chunk = static_cast<char>(stream);
  append(chunk);
  print_chunk(chunk);
}

}  // namespace pipec::rt
