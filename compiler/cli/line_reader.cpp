#include "compiler/cli/line_reader.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <histedit.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <cstdlib>
#include <filesystem>

#include "compiler/support/unicode.h"

namespace pipec {
namespace {

namespace fs = std::filesystem;

bool input_arrives_within(int milliseconds) {
  pollfd input{STDIN_FILENO, POLLIN};
  return poll(&input, 1, milliseconds) > 0;
}

class StreamReader : public LineReader {
 public:
  // Unbuffered, so that what has not been read is still there for `poll`, and for the entries.
  StreamReader() { std::setvbuf(stdin, nullptr, _IONBF, 0); }

  Line read(const std::string&) override {
    std::string text;
    for (int byte = 0; (byte = std::getchar()) != EOF && byte != '\n';) text += static_cast<char>(byte);
    if (text.empty() && std::feof(stdin) + std::ferror(stdin) != 0) return {Line::Kind::kEnd};
    return {Line::Kind::kText, text + '\n'};
  }

  bool has_more() override { return input_arrives_within(20); }
};

fs::path history_path() {
  const char* state = std::getenv("XDG_STATE_HOME");
  if (state != nullptr && *state != '\0') return fs::path(state) / "pipe/history";
  const char* home = std::getenv("HOME");
  return home != nullptr ? fs::path(home) / ".local/state/pipe/history" : fs::path();
}

std::string_view last_name(std::string_view text) {
  return {std::find_if_not(text.rbegin(), text.rend(), is_name_byte).base(), text.end()};
}

std::string common_start(const std::vector<std::string>& names) {
  std::string common = names[0];
  for (const std::string& name : names) common.erase(std::ranges::mismatch(common, name).in1, common.end());
  return common;
}

class TerminalReader : public LineReader {
 public:
  explicit TerminalReader(Completer complete) : complete_(std::move(complete)) {
    std::setlocale(LC_CTYPE, "");
    // An installed copy of the library no longer finds the terminal descriptions that it was built with.
    setenv("TERMINFO_DIRS", "/etc/terminfo:/lib/terminfo:/usr/share/terminfo:", 0);

    std::error_code no_history;
    fs::create_directories(history_path_.parent_path(), no_history);
    history(history_, &event_, H_SETSIZE, kHistoryLines);
    history(history_, &event_, H_SETUNIQUE, 1);
    history(history_, &event_, H_LOAD, history_path_.c_str());

    editor_ = el_init("pipec", stdin, isatty(STDOUT_FILENO) != 0 ? stdout : stderr, stderr);
    el_set(editor_, EL_CLIENTDATA, this);
    el_set(editor_, EL_EDITOR, "emacs");
    el_set(editor_, EL_SIGNAL, 1);
    el_set(editor_, EL_HIST, history, history_);
    el_set(
        editor_, EL_PROMPT,
        +[](EditLine* editor) { return of(editor).entry_.empty() ? "pipe> " : "    | "; });
    el_set(editor_, EL_BIND, "^R", "em-inc-search-prev", nullptr);
    el_set(editor_, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
    el_set(editor_, EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
    bind("^I", "complete", [](EditLine* editor, int) { return of(editor).complete(); });
    // While a line is edited, Ctrl-C is a key and not a signal.
    el_set(editor_, EL_SETTY, "-d", "-intr", nullptr);
    bind("^C", "cancel", [](EditLine* editor, int) { return of(editor).cancel(); });
  }

  ~TerminalReader() override {
    el_end(editor_);
    history_end(history_);
  }

  Line read(const std::string& entry) override {
    entry_ = entry;
    cancelled_ = false;
    int size = 0;
    // Left to itself it prompts first, and the terminal would swallow a Ctrl-D that came in between.
    el_set(editor_, EL_PREP_TERM, 1);
    const char* typed = el_gets(editor_, &size);
    if (typed == nullptr || cancelled_) {
      fmt::print(stderr, "{}\n", cancelled_ ? "^C" : "");
      return {cancelled_ ? Line::Kind::kCancelled : Line::Kind::kEnd};
    }
    std::string text = typed;
    if (text.ends_with('\n')) text.pop_back();
    if (text.find_first_not_of(' ') != std::string::npos) {
      history(history_, &event_, entry.empty() ? H_ENTER : H_APPEND,
              (entry.empty() ? text : "\n" + text).c_str());
      history(history_, &event_, H_SAVE, history_path_.c_str());
    }
    return {Line::Kind::kText, text + '\n'};
  }

  bool has_more() override { return input_arrives_within(0); }

 private:
  static constexpr int kHistoryLines = 1000;

  static TerminalReader& of(EditLine* editor) {
    void* reader = nullptr;
    el_get(editor, EL_CLIENTDATA, &reader);
    return *static_cast<TerminalReader*>(reader);
  }

  void bind(const char* key, const char* name, unsigned char (*action)(EditLine*, int)) {
    el_set(editor_, EL_ADDFN, name, name, action);
    el_set(editor_, EL_BIND, key, name, nullptr);
  }

  unsigned char cancel() {
    cancelled_ = true;
    return CC_NEWLINE;
  }

  unsigned char complete() {
    const LineInfo* line = el_line(editor_);
    const std::string before(line->buffer, line->cursor);
    if (before.find_first_not_of(' ') == std::string::npos) return insert("  ");

    const std::vector<std::string> names = complete_(entry_ + before);
    if (names.empty()) return CC_REFRESH_BEEP;
    const std::string common = common_start(names);
    if (const std::size_t typed = last_name(before).size(); common.size() > typed)
      return insert(common.substr(typed));
    if (names.size() > 1) fmt::print(stderr, "\n{}\n", fmt::join(names, "  "));
    return names.size() > 1 ? CC_REDISPLAY : CC_NORM;
  }

  unsigned char insert(const std::string& text) {
    el_insertstr(editor_, text.c_str());
    return CC_REFRESH;
  }

  Completer complete_;
  fs::path history_path_ = history_path();
  History* history_ = history_init();
  HistEvent event_{};
  EditLine* editor_ = nullptr;
  std::string entry_;
  bool cancelled_ = false;
};

}  // namespace

std::unique_ptr<LineReader> make_terminal_reader(Completer complete) {
  return std::make_unique<TerminalReader>(std::move(complete));
}

std::unique_ptr<LineReader> make_stream_reader() {
  return std::make_unique<StreamReader>();
}

}  // namespace pipec
