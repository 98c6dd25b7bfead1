// The `main` of an executable that `pipec build` writes.
#include "runtime/job/built_job.h"

extern "C" {
void pipe_main();
extern const char kJobCpu[] asm("_binary_cpu_start");
}

int main(int argc, char** argv) {
  return pipec::rt::run_built_job(pipe_main, kJobCpu, argc, argv);
}
