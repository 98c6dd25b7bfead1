#include "compiler/jit/loader.h"

#include <llvm/ExecutionEngine/Orc/Core.h>
#include <llvm/ExecutionEngine/Orc/Debugging/DebugInfoSupport.h>
#include <llvm/ExecutionEngine/Orc/Debugging/PerfSupportPlugin.h>
#include <llvm/ExecutionEngine/Orc/EHFrameRegistrationPlugin.h>
#include <llvm/ExecutionEngine/Orc/ExecutionUtils.h>
#include <llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h>
#include <llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h>
#include <llvm/ExecutionEngine/Orc/TargetProcess/JITLoaderPerf.h>

#include <cstdlib>
#include <stdexcept>

#if __has_feature(address_sanitizer)
/// The unwinder keeps what it knows of loaded code where LeakSanitizer does not look.
extern "C" const char* __lsan_default_suppressions() {
  return "leak:__register_frame\nleak:start_fde_sort\n";
}
#endif

namespace pipec::jit {
namespace {

namespace orc = llvm::orc;

template <typename T>
T take(llvm::Expected<T> outcome) {
  if (!outcome)
    throw std::runtime_error("cannot load the job's code: " + llvm::toString(outcome.takeError()));
  return std::forward<T>(*outcome);
}

class Loader {
 public:
  Loader() : session_(take(orc::SelfExecutorProcessControl::Create())), linker_(session_) {
    linker_.addPlugin(take(orc::EHFrameRegistrationPlugin::Create(session_)));
    if (is_profiling()) {
      linker_.addPlugin(take(orc::DebugInfoPreservationPlugin::Create()));
      linker_.addPlugin(std::make_shared<orc::PerfSupportPlugin>(
          session_.getExecutorProcessControl(),
          orc::ExecutorAddr::fromPtr(&llvm_orc_registerJITLoaderPerfStart),
          orc::ExecutorAddr::fromPtr(&llvm_orc_registerJITLoaderPerfEnd),
          orc::ExecutorAddr::fromPtr(&llvm_orc_registerJITLoaderPerfImpl), true, true));
    }
  }

  rt::JobEntry load(const std::vector<std::string>& objects) {
    orc::JITDylib& job = session_.createBareJITDylib("job " + std::to_string(++jobs_));
    job.addGenerator(take(orc::DynamicLibrarySearchGenerator::GetForCurrentProcess('\0')));
    for (const std::string& object : objects)
      llvm::cantFail(linker_.add(job, llvm::MemoryBuffer::getMemBufferCopy(object)));
    return take(session_.lookup({&job}, rt::kJobEntryName)).toPtr<rt::JobEntry>();
  }

 private:
  orc::ExecutionSession session_;
  orc::ObjectLinkingLayer linker_;
  int jobs_ = 0;
};

}  // namespace

bool is_profiling() {
  return std::getenv("PIPEC_PERF") != nullptr;
}

rt::JobEntry load_objects(const std::vector<std::string>& objects) {
  static auto& loader = *new Loader;
  return loader.load(objects);
}

}  // namespace pipec::jit
