#include "runtime/io/preload.h"

#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <future>

#include "runtime/io/parquet/parquet.h"
#include "runtime/io/support.h"

namespace pipec::rt {
namespace {

/// Arrow's allocator takes the thread that loads it for the main one, and crashes later if that thread has
/// ended.
[[noreturn]] void load_parquet_and_stay(std::promise<void> loaded) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  try_to(parquet_module);
  loaded.set_value();
  while (true) pause();
}

}  // namespace

std::jthread preload_for_native(std::string_view symbol) {
  if (symbol != "pipe_read_parquet" && symbol != "pipe_save_parquet") return {};
  std::promise<void> loaded;
  std::jthread waiter([is_loaded = loaded.get_future()] { is_loaded.wait(); });
  std::thread(load_parquet_and_stay, std::move(loaded)).detach();
  return waiter;
}

}  // namespace pipec::rt
