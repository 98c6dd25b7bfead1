#include "compiler/tools/language_server.h"

#include <fmt/format.h>

#include <llvm/Support/LSP/Transport.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "compiler/check/front_end.h"
#include "compiler/support/unicode.h"
#include "compiler/tools/formatter.h"

namespace pipec {
namespace {

namespace lsp = llvm::lsp;
namespace json = llvm::json;

/// The protocol counts columns in UTF-16 units.
int utf16_length(const Character& character) {
  return character.code_point > 0xffff ? 2 : 1;
}

lsp::Position position_at(const SourceFile& file, std::uint32_t offset) {
  lsp::Position position(line_of({&file, offset}) - 1);
  std::string_view text = std::string_view(file.text).substr(0, offset);
  for (text.remove_prefix(text.rfind('\n') + 1); !text.empty();) {
    const Character character = first_character(text);
    position.character += utf16_length(character);
    text.remove_prefix(character.size);
  }
  return position;
}

std::size_t offset_at(std::string_view text, lsp::Position position) {
  std::size_t offset = 0;
  for (; position.line > 0 && offset < text.size(); ++offset) position.line -= text[offset] == '\n' ? 1 : 0;
  while (position.character > 0 && offset < text.size() && text[offset] != '\n') {
    const Character character = first_character(text.substr(offset));
    position.character -= utf16_length(character);
    offset += character.size;
  }
  return offset;
}

lsp::Range range_of(Span span) {
  return {position_at(*span.file, span.begin), position_at(*span.file, span.end)};
}

/// The library is inside the executable, so an editor cannot open it.
std::optional<lsp::Location> location_of(Span span) {
  if (span.file == nullptr || span.file->is_library) return std::nullopt;
  llvm::SmallString<128> path(span.file->path);
  llvm::sys::path::remove_dots(path, true);
  const std::optional<lsp::URIForFile> uri = llvm::expectedToOptional(lsp::URIForFile::fromFile(path));
  return uri ? std::optional(lsp::Location(*uri, range_of(span))) : std::nullopt;
}

/// An error in an imported file is shown at the start of the open one.
lsp::Diagnostic convert(const Diagnostic& error, const SourceFile* open_file) {
  lsp::Diagnostic result{
      .severity = lsp::DiagnosticSeverity::Error, .source = "pipec", .message = error.message};
  std::vector<Diagnostic::Note> notes = error.notes;
  if (error.span.file == open_file) {
    result.range = range_of(error.span);
  } else {
    result.message = fmt::format("{}: {}", describe_place(error.span), error.message);
    notes.insert(notes.begin(), {error.span, error.message});
  }
  for (const std::string& hint : error.hints) result.message += "\nhint: " + hint;
  result.message = json::isUTF8(result.message) ? result.message : json::fixUTF8(result.message);
  result.relatedInformation.emplace();
  for (const Diagnostic::Note& note : notes) {
    if (const auto location = location_of(note.span))
      result.relatedInformation->emplace_back(*location, note.message);
  }
  return result;
}

lsp::CompletionItem convert(const Symbol& symbol) {
  using Kind = lsp::CompletionItemKind;
  constexpr std::array kKinds = {Kind::Variable, Kind::Field, Kind::Function, Kind::Struct};
  lsp::CompletionItem item(symbol.name, kKinds[static_cast<std::size_t>(symbol.kind)]);
  item.detail = symbol.declaration;
  if (!symbol.doc.empty()) item.documentation = {lsp::MarkupKind::Markdown, symbol.doc};
  if (!std::ranges::all_of(symbol.name, is_name_byte)) item.insertText = fmt::format("`{}`", symbol.name);
  return item;
}

class Server {
 public:
  explicit Server(lsp::MessageHandler& handler)
      : publish_(
            handler.outgoingNotification<lsp::PublishDiagnosticsParams>("textDocument/publishDiagnostics")) {
    handler.method("initialize", this, &Server::initialize);
    handler.method("shutdown", this, &Server::shut_down);
    handler.notification("textDocument/didOpen", this, &Server::open);
    handler.notification("textDocument/didChange", this, &Server::change);
    handler.notification("textDocument/didSave", this, &Server::save);
    handler.notification("textDocument/didClose", this, &Server::close);
    handler.method("textDocument/hover", this, &Server::hover);
    handler.method("textDocument/definition", this, &Server::define);
    handler.method("textDocument/completion", this, &Server::complete);
    handler.method("textDocument/formatting", this, &Server::format);
  }

  [[nodiscard]] bool is_shut_down() const { return is_shut_down_; }

 private:
  struct Document {
    std::int64_t version;
    Analysis analysis;
  };

  void initialize(const lsp::NoParams& /*params*/, lsp::Callback<json::Value> reply) {
    const json::Object synchronisation{
        {"openClose", true}, {"change", static_cast<int>(lsp::TextDocumentSyncKind::Full)}, {"save", true}};
    reply(json::Object{
        {"serverInfo", json::Object{{"name", "pipec"}}},
        {"capabilities", json::Object{{"textDocumentSync", json::Object(synchronisation)},
                                      {"hoverProvider", true},
                                      {"definitionProvider", true},
                                      {"documentFormattingProvider", true},
                                      {"completionProvider", json::Object{{"triggerCharacters", {"."}}}}}}});
  }

  void shut_down(const lsp::NoParams& /*params*/, lsp::Callback<std::nullptr_t> reply) {
    is_shut_down_ = true;
    reply(nullptr);
  }

  void open(const lsp::DidOpenTextDocumentParams& params) {
    analyse(params.textDocument.uri, params.textDocument.version, params.textDocument.text);
  }

  void change(const lsp::DidChangeTextDocumentParams& params) {
    if (params.contentChanges.empty()) return;
    analyse(params.textDocument.uri, params.textDocument.version, params.contentChanges.back().text);
  }

  /// Imports are read from disk, so a save may change what any open file means.
  void save(const lsp::NoParams& /*params*/) {
    for (const auto& [uri, document] : documents_)
      analyse(uri, document.version, document.analysis.file->text);
  }

  void close(const lsp::DidCloseTextDocumentParams& params) {
    const auto document = documents_.extract(params.textDocument.uri);
    if (document) publish_({document.key(), document.mapped().version});
  }

  void analyse(const lsp::URIForFile& uri, std::int64_t version, std::string_view text) {
    const Analysis& analysis = (documents_[uri] = {version, analyse_source(uri.file().str(), text)}).analysis;
    lsp::PublishDiagnosticsParams report(uri, version);
    for (const Diagnostic& error : analysis.diagnostics | std::views::take(Diagnostics::kMaxErrors))
      report.diagnostics.push_back(convert(error, analysis.file));
    publish_(report);
  }

  void hover(const lsp::TextDocumentPositionParams& params, lsp::Callback<std::optional<lsp::Hover>> reply) {
    const Analysis::Mention* mention = mention_at(params);
    if (mention == nullptr) return reply(std::nullopt);
    lsp::Hover hover(range_of(mention->span));
    hover.contents.value =
        fmt::format("```pipe\n{}\n```\n{}", mention->symbol.declaration, mention->symbol.doc);
    reply(hover);
  }

  void define(const lsp::TextDocumentPositionParams& params,
              lsp::Callback<std::optional<lsp::Location>> reply) {
    const Analysis::Mention* mention = mention_at(params);
    reply(mention != nullptr ? location_of(mention->symbol.definition) : std::nullopt);
  }

  void complete(const lsp::TextDocumentPositionParams& params, lsp::Callback<lsp::CompletionList> reply) {
    lsp::CompletionList list;
    if (const Analysis* analysis = find(params.textDocument)) {
      const SourceFile& file = *analysis->file;
      for (const Symbol& symbol :
           complete_source(file.path, file.text, offset_at(file.text, params.position)))
        list.items.push_back(convert(symbol));
    }
    reply(list);
  }

  /// Of the request's parameters only the document matters, which is all that these hold.
  void format(const lsp::DocumentSymbolParams& params, lsp::Callback<std::vector<lsp::TextEdit>> reply) {
    std::vector<lsp::TextEdit> edits;
    if (const Analysis* analysis = find(params.textDocument)) {
      const std::string& text = analysis->file->text;
      const std::string formatted = format_source(*analysis->file).value_or(text);
      if (formatted != text) edits.push_back({{{}, position_at(*analysis->file, text.size())}, formatted});
    }
    reply(edits);
  }

  [[nodiscard]] const Analysis* find(const lsp::TextDocumentIdentifier& document) const {
    const auto found = documents_.find(document.uri);
    return found != documents_.end() ? &found->second.analysis : nullptr;
  }

  [[nodiscard]] const Analysis::Mention* mention_at(const lsp::TextDocumentPositionParams& params) const {
    const Analysis* analysis = find(params.textDocument);
    if (analysis == nullptr) return nullptr;
    const std::size_t offset = offset_at(analysis->file->text, params.position);
    const auto found = std::find_if(analysis->mentions.rbegin(), analysis->mentions.rend(),
                                    [&](const Analysis::Mention& mention) {
                                      return mention.span.begin <= offset && offset <= mention.span.end;
                                    });
    return found != analysis->mentions.rend() ? &*found : nullptr;
  }

  lsp::OutgoingNotification<lsp::PublishDiagnosticsParams> publish_;
  std::map<lsp::URIForFile, Document> documents_;
  bool is_shut_down_ = false;
};

}  // namespace

int serve_language() {
  lsp::JSONTransport transport(stdin, llvm::outs());
  lsp::MessageHandler handler(transport);
  Server server(handler);
  llvm::consumeError(transport.run(handler));  // The input ended, as it does when an editor is killed.
  return server.is_shut_down() ? 0 : 1;
}

}  // namespace pipec
