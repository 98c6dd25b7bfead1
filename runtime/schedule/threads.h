// The threads of a rank. All have stacks of one large size, so that a recursive function gets as far on any.
#pragma once

#include <functional>

namespace pipec::rt {

/// Runs `work` on a new thread and waits for it. What it throws is thrown here.
void run_on_large_stack(const std::function<void()>& work);

/// Under `ulimit -v` there may be fewer, so that they take at most a third of the address space.
void set_thread_count(int wanted);

/// Calls `work` with each number below `count`, on as many threads. This thread takes the first, and then any
/// that no other has begun. `count` is at most the thread count, and `work` must not throw.
void run_on_workers(int count, const std::function<void(int worker)>& work);

}  // namespace pipec::rt
