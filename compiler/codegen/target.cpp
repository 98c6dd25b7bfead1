#include "compiler/codegen/target.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>

#include <algorithm>

#include "compiler/lineage/compile_error.h"

namespace pipec::codegen {
namespace {

const llvm::Triple& host_triple() {
  static const llvm::Triple triple(llvm::sys::getProcessTriple());
  return triple;
}

const llvm::Target& architecture() {
  static const llvm::Target* const found = [] {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    std::string error;
    return llvm::TargetRegistry::lookupTarget(host_triple(), error);
  }();
  return *found;
}

std::unique_ptr<llvm::MCSubtargetInfo> describe(const Target& target) {
  return std::unique_ptr<llvm::MCSubtargetInfo>(
      architecture().createMCSubtargetInfo(host_triple(), target.cpu, llvm::join(target.features, ",")));
}

}  // namespace

Target host_target() {
  Target target{.cpu = llvm::sys::getHostCPUName().str()};
  for (const auto& feature : llvm::sys::getHostCPUFeatures()) {
    target.features.push_back((feature.second ? "+" : "-") + feature.first().str());
  }
  std::ranges::sort(target.features);
  return target;
}

Target named_target(const std::string& cpu) {
  if (cpu == "native") return host_target();
  const bool is_known = describe({})->isCPUStringValid(cpu);
  if (!is_known || (host_triple().isX86() && !describe({.cpu = cpu})->checkFeatures("+64bit"))) {
    throw CompileError("--cpu: `" + cpu +
                       "` is not a 64-bit CPU that LLVM knows; try `native` or `x86-64-v3`");
  }
  return {.cpu = cpu};
}

std::vector<std::string> instruction_sets(const Target& target) {
  // The host's list names just the features that a CPU can be asked about, with no tuning flags among them.
  const llvm::StringMap<bool> testable = llvm::sys::getHostCPUFeatures();
  const std::unique_ptr<llvm::MCSubtargetInfo> subtarget = describe(target);
  std::vector<std::string> names;
  for (const llvm::SubtargetFeatureKV& feature : subtarget->getAllProcessorFeatures()) {
    if (subtarget->hasFeature(feature.Value) && testable.contains(feature.Key))
      names.emplace_back(feature.Key);
  }
  return names;
}

std::unique_ptr<llvm::TargetMachine> create_machine(const Target& target, llvm::CodeGenOptLevel level) {
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  return std::unique_ptr<llvm::TargetMachine>(
      architecture().createTargetMachine(host_triple(), target.cpu, llvm::join(target.features, ","), options,
                                         llvm::Reloc::PIC_, llvm::CodeModel::Small, level));
}

std::string llvm_version() {
  return LLVM_VERSION_STRING;
}

}  // namespace pipec::codegen
