#include "compiler/codegen/codegen.h"

#include <llvm/Support/Threading.h>

#include <algorithm>
#include <future>

#include "compiler/codegen/backend.h"
#include "compiler/codegen/unit.h"

namespace pipec::codegen {
namespace {

/// Functions that one thread compiles together.
struct Share {
  std::vector<std::size_t> functions;
  std::size_t size = 0;
  bool is_cold = false;
};

/// One share of cold functions, and about equal ones of the rest.
std::vector<Share> divide(const ir::Module& module) {
  // A smaller share would not repay setting up LLVM's passes once more.
  constexpr std::size_t kLeastShare = 60;

  Share cold{.is_cold = true};
  std::vector<std::pair<std::size_t, std::size_t>> sizes;
  std::size_t total = 0;
  for (std::size_t i = 0; i < module.functions.size(); ++i) {
    if (module.functions[i].is_cold) {
      cold.functions.push_back(i);
    } else {
      total += sizes.emplace_back(ir::size_of(module.functions[i].region), i).first;
    }
  }

  std::vector<Share> shares(
      std::clamp<std::size_t>(total / kLeastShare, 1, llvm::hardware_concurrency().compute_thread_count()));
  std::ranges::sort(sizes, std::greater{});
  for (const auto& [size, function] : sizes) {
    Share& least = *std::ranges::min_element(shares, {}, &Share::size);
    least.functions.push_back(function);
    least.size += size;
  }
  shares.push_back(std::move(cold));
  std::erase_if(shares, [](const Share& share) { return share.functions.empty(); });
  return shares;
}

}  // namespace

std::vector<std::string> generate_objects(const ir::Module& module, const Target& target) {
  const TypeTable types = collect_types(module);
  const std::vector<Share> shares = divide(module);
  std::vector<std::future<std::string>> compiling;
  for (const Share& share : shares) {
    compiling.push_back(std::async(compiling.empty() ? std::launch::deferred : std::launch::async, [&] {
      Unit unit(module, types, target.with_line_tables);
      unit.context.setDiscardValueNames(true);
      for (const std::size_t function : share.functions) unit.define(function);
      return compile_to_object(unit.finish(), target, share.is_cold);
    }));
  }
  std::vector<std::string> objects;
  objects.reserve(compiling.size());
  for (std::future<std::string>& object : compiling) objects.push_back(object.get());
  return objects;
}

std::string generate_text(const ir::Module& module) {
  const TypeTable types = collect_types(module);
  Unit unit(module, types, false);
  for (std::size_t i = 0; i < module.functions.size(); ++i) unit.define(i);
  std::string text;
  llvm::raw_string_ostream(text) << unit.finish();
  return text;
}

}  // namespace pipec::codegen
