#include "compiler/codegen/backend.h"

#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/raw_ostream.h>

#include "compiler/codegen/inline_bitcode.h"
#include "compiler/codegen/target.h"

namespace pipec::codegen {
namespace {

/// The part of -O2 that pays on code whose fusion and inlining are already done, in a fraction of its time.
constexpr const char* kPipeline =
    "always-inline,globaldce,function("
    "lower-expect,sroa<modify-cfg>,early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>,"
    "jump-threading,correlated-propagation,simplifycfg,"
    "loop-mssa(licm,loop-rotate,licm,simple-loop-unswitch),loop(indvars,loop-deletion),"
    "gvn,dse,sink,instcombine<no-verify-fixpoint>,"
    "simplifycfg<switch-to-lookup;no-keep-loops>)";

void link_inline_natives(llvm::Module& module) {
  const llvm::MemoryBufferRef bitcode(inline_bitcode(), "inline natives");
  std::unique_ptr<llvm::Module> natives =
      llvm::cantFail(llvm::getLazyBitcodeModule(bitcode, module.getContext()));
  natives->setTargetTriple(module.getTargetTriple());

  const auto adopt = [](llvm::Module& linked, const llvm::StringSet<>& names) {
    for (const auto& name : names) {
      llvm::GlobalValue* value = linked.getNamedValue(name.first());
      if (value == nullptr || value->isDeclaration()) continue;
      value->setLinkage(llvm::GlobalValue::InternalLinkage);
      llvm::cast<llvm::GlobalObject>(value)->setComdat(nullptr);
      auto* function = llvm::dyn_cast<llvm::Function>(value);
      if (function == nullptr) continue;
      // They were compiled for the baseline CPU, and now become part of code for the target.
      for (const char* attribute : {"target-cpu", "target-features", "tune-cpu", "min-legal-vector-width"}) {
        function->removeFnAttr(attribute);
      }
      if (!function->hasFnAttribute(llvm::Attribute::NoInline))
        function->addFnAttr(llvm::Attribute::AlwaysInline);
    }
  };
  llvm::Linker::linkModules(module, std::move(natives), llvm::Linker::LinkOnlyNeeded, adopt);
}

void run_passes(const char* pipeline, llvm::Module& module, llvm::TargetMachine& machine) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  llvm::cantFail(llvm::unwrap(LLVMRunPasses(llvm::wrap(&module), pipeline,
                                            reinterpret_cast<LLVMTargetMachineRef>(&machine), options)));
  LLVMDisposePassBuilderOptions(options);
}

constexpr bool kChecksAddresses = __has_feature(address_sanitizer);
constexpr bool kChecksThreads = __has_feature(thread_sanitizer);

/// A build of Pipe under a sanitizer checks the code that it generates too. The JIT runs no constructors, so
/// the parts that would register constants are dropped.
void add_sanitizer_checks(llvm::Module& module, llvm::TargetMachine& machine) {
  for (llvm::Function& function : module) {
    function.addFnAttr(kChecksThreads ? llvm::Attribute::SanitizeThread : llvm::Attribute::SanitizeAddress);
  }
  for (llvm::GlobalVariable& global : module.globals()) global.setNoSanitizeMetadata();
  run_passes(kChecksThreads ? "function(tsan)" : "asan", module, machine);
  for (const char* name : {"llvm.global_ctors", "llvm.global_dtors", "llvm.used", "llvm.compiler.used"}) {
    if (llvm::GlobalVariable* list = module.getNamedGlobal(name)) list->eraseFromParent();
  }
  if (llvm::GlobalVariable* flag = module.getNamedGlobal("___asan_globals_registered")) {
    flag->setLinkage(llvm::GlobalValue::InternalLinkage);
  }
  run_passes("globaldce", module, machine);
}

}  // namespace

std::string compile_to_object(llvm::Module& module, const Target& target, bool is_cold) {
  const std::unique_ptr<llvm::TargetMachine> machine =
      create_machine(target, is_cold ? llvm::CodeGenOptLevel::None : llvm::CodeGenOptLevel::Default);
  module.setTargetTriple(machine->getTargetTriple());
  module.setDataLayout(machine->createDataLayout());

  if (!is_cold) {
    link_inline_natives(module);
    run_passes(kPipeline, module, *machine);
  }
  if (kChecksAddresses || kChecksThreads) add_sanitizer_checks(module, *machine);

  llvm::SmallString<0> object;
  llvm::raw_svector_ostream stream(object);
  llvm::legacy::PassManager passes;
  machine->addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::ObjectFile);
  passes.run(module);
  return std::string(object);
}

}  // namespace pipec::codegen
