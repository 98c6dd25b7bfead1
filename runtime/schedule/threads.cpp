#include "runtime/schedule/threads.h"

#include <pthread.h>

#include <condition_variable>
#include <cstring>
#include <exception>
#include <mutex>
#include <string>

#include "runtime/abi/error.h"
#include "runtime/schedule/jobs.h"

namespace pipec::rt {
namespace {

// std::thread cannot choose its stack.
pthread_t start_thread(std::function<void()> work) {
  constexpr std::size_t kStackBytes = 256 << 20;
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

/// Threads start when first needed, and last as long as the process.
class WorkerPool {
 public:
  void run(int count, const std::function<void(int)>& work) {
    std::unique_lock lock(mutex_);
    for (; started_ < count; ++started_) {
      pthread_detach(start_thread([this, worker = started_, seen = batch_] { serve(worker, seen); }));
    }
    work_ = &work;
    wanted_ = count;
    busy_ = count - 1;
    ++batch_;
    lock.unlock();
    work_ready_.notify_all();
    work(0);
    lock.lock();
    work_done_.wait(lock, [this] { return busy_ == 0; });
  }

 private:
  void serve(int worker, std::uint64_t seen) {
    std::unique_lock lock(mutex_);
    while (true) {
      work_ready_.wait(lock, [&] { return batch_ != seen && worker < wanted_; });
      seen = batch_;
      lock.unlock();
      (*work_)(worker);
      lock.lock();
      if (--busy_ == 0) work_done_.notify_one();
    }
  }

  std::mutex mutex_;
  std::condition_variable work_ready_;
  std::condition_variable work_done_;
  const std::function<void(int)>* work_ = nullptr;
  std::uint64_t batch_ = 0;
  int started_ = 1;
  int wanted_ = 0;
  int busy_ = 0;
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

void set_thread_count(int count) {
  threads = count;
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
