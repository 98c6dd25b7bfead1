#include "runtime/values/module_loader.h"

#include <dlfcn.h>

#include <string>

#include "runtime/abi/error.h"

namespace pipec::rt {

void* module_symbol(std::string_view module, const char* symbol) {
  Dl_info runtime{};
  dladdr(reinterpret_cast<void*>(&module_symbol), &runtime);
  std::string path = runtime.dli_fname;
  path.erase(path.rfind('/') + 1).append("libpipe_").append(module).append(".so");
  void* library = dlopen(path.c_str(), RTLD_LAZY);
  void* address = library != nullptr ? dlsym(library, symbol) : nullptr;
  if (address == nullptr) throw JobError(std::string("cannot load a part of Pipe's runtime: ") + dlerror());
  return address;
}

}  // namespace pipec::rt
