#include "compiler/syntax/archive.h"

#include <cstring>

namespace pipec::ast {
namespace {

/// Stands for a null child, in place of a kind.
constexpr std::uint32_t kAbsent = 0xff;

void store_number(std::size_t number, std::string& archive) {
  const auto word = static_cast<std::uint32_t>(number);
  archive.append(reinterpret_cast<const char*>(&word), sizeof word);
}

void store_text(std::string_view text, std::string& archive) {
  store_number(text.size(), archive);
  archive += text;
}

void store_node(const Node* node, std::string& archive) {
  store_number(node != nullptr ? static_cast<std::uint32_t>(node->kind) : kAbsent, archive);
  if (node == nullptr) return;
  store_number(node->span.begin, archive);
  store_number(node->span.end, archive);
  store_text(node->text, archive);
  store_number(node->children.size(), archive);
  for (const Node* child : node->children) store_node(child, archive);
}

class Loader {
 public:
  Loader(std::string_view archive, Arena& arena) : rest_(archive), arena_(arena) {}

  [[nodiscard]] bool done() const { return rest_.empty(); }

  std::string_view text() { return take(number()); }

  const Node* node(const SourceFile& file) {
    const std::uint32_t kind = number();
    if (kind == kAbsent) return nullptr;
    const Span span{&file, number(), number()};
    const std::string_view own_text = text();
    const std::size_t first_child = children_.size();
    for (std::uint32_t left = number(); left > 0; --left) children_.push_back(node(file));
    const Node* result =
        arena_.make(static_cast<Kind>(kind), span, own_text, Nodes(children_).subspan(first_child));
    children_.resize(first_child);
    return result;
  }

 private:
  std::string_view take(std::size_t size) {
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return bytes;
  }

  std::uint32_t number() {
    std::uint32_t word = 0;
    std::memcpy(&word, take(sizeof word).data(), sizeof word);
    return word;
  }

  std::string_view rest_;
  Arena& arena_;
  std::vector<const Node*> children_;  // Of the nodes being read, innermost last.
};

}  // namespace

void store(const Node& file, std::string& archive) {
  store_text(file.span.file->path, archive);
  store_text(file.span.file->text, archive);
  store_node(&file, archive);
}

std::vector<const Node*> load(std::string_view archive, std::deque<SourceFile>& sources, Arena& arena) {
  std::vector<const Node*> files;
  for (Loader loader(archive, arena); !loader.done();) {
    sources.push_back(
        {.path = std::string(loader.text()), .text = std::string(loader.text()), .is_library = true});
    files.push_back(loader.node(sources.back()));
  }
  return files;
}

}  // namespace pipec::ast
