#include "runtime/schedule/threads.h"

#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>
#include <exception>
#include <memory>
#include <string>

#include "runtime/abi/error.h"
#include "runtime/schedule/jobs.h"

namespace pipec::rt {
namespace {

constexpr std::size_t kStackBytes = 256 << 20;

// std::thread cannot choose its stack.
pthread_t start_thread(std::function<void()> work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  auto owned = std::make_unique<std::function<void()>>(std::move(work));
  const auto start = [](void* argument) -> void* {
    (*std::unique_ptr<std::function<void()>>(static_cast<std::function<void()>*>(argument)))();
    return nullptr;
  };
  pthread_t thread{};
  const int failure = pthread_create(&thread, &attributes, start, owned.get());
  pthread_attr_destroy(&attributes);
  if (failure != 0) throw JobError(std::string("cannot start a thread: ") + std::strerror(failure));
  std::ignore = owned.release();
  return thread;
}

using Clock = std::chrono::steady_clock;

/// Waits until `value` is no longer `old`. Stages often follow each other within microseconds, and waking a
/// thread takes tens, so it sleeps only after a while.
void await_change(const std::atomic<int>& value, int old) {
  const Clock::time_point bedtime = Clock::now() + std::chrono::microseconds(100);
  while (value == old && Clock::now() < bedtime) __builtin_ia32_pause();
  value.wait(old);
}

/// Threads start when first needed, and last as long as the process.
class WorkerPool {
 public:
  void run(int count, const std::function<void(int)>& work) {
    for (; started_ < count; ++started_) pthread_detach(start_thread([this] { serve(); }));
    work_ = &work;
    help_from_ = Clock::now() + kWorkedAlone;
    unfinished_ = count - 1;
    unclaimed_ = count - 1;
    unclaimed_.notify_all();
    work(0);
    run_unclaimed();  // Rather than wait for threads that have not even woken.
    for (int left = unfinished_; left > 0; left = unfinished_) await_change(unfinished_, left);
  }

 private:
  /// Work that takes less is quicker on one thread, with one cache and one heap.
  static constexpr std::chrono::microseconds kWorkedAlone{40};

  [[noreturn]] void serve() {
    while (true) {
      await_change(unclaimed_, 0);
      while (Clock::now() < help_from_.load()) __builtin_ia32_pause();
      run_unclaimed();
    }
  }

  void run_unclaimed() {
    for (int worker = unclaimed_; worker > 0;) {
      if (!unclaimed_.compare_exchange_weak(worker, worker - 1)) continue;
      (*work_)(worker);
      if (--unfinished_ == 0) unfinished_.notify_one();
      worker = unclaimed_;
    }
  }

  const std::function<void(int)>* work_ = nullptr;
  std::atomic<Clock::time_point> help_from_;
  std::atomic<int> unclaimed_ = 0;  // The workers from 1 to this have no thread yet.
  std::atomic<int> unfinished_ = 0;
  int started_ = 1;
};

int threads = 1;

}  // namespace

void run_on_large_stack(const std::function<void()>& work) {
  std::exception_ptr failure;
  const pthread_t thread = start_thread([&] {
    try {
      work();
    } catch (...) {
      failure = std::current_exception();
    }
  });
  pthread_join(thread, nullptr);
  if (failure) std::rethrow_exception(failure);
}

void set_thread_count(int wanted) {
  constexpr std::size_t kHeapBytes = 64 << 20;  // What malloc reserves for each thread.
  rlimit address_space{RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &address_space);
  const rlim_t fitting = address_space.rlim_cur / 3 / (kStackBytes + kHeapBytes);
  threads = static_cast<int>(std::clamp<rlim_t>(fitting, 1, wanted));
}

int thread_count() {
  return threads;
}

void run_on_workers(int count, const std::function<void(int)>& work) {
  static auto* const pool = new WorkerPool();
  if (count == 1) work(0);
  if (count > 1) pool->run(count, work);
}

}  // namespace pipec::rt
