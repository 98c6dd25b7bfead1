// A job's `param`s as command-line options.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <optional>
#include <string>
#include <vector>

#include "runtime/job/job.h"
#include "runtime/job/settings.h"
#include "runtime/values/number_text.h"
#include "runtime/values/time_text.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt {
namespace {

struct Param {
  const Type* type;
  std::string name;
  std::string option;  // With its dashes.
  std::string help;
  std::string default_text;
  std::vector<std::string> given;

  bool repeats() const { return type->kind == Kind::kList; }
  /// The type of one value on the command line.
  const Type* scalar() const { return type->parts.empty() ? type : type->parts[0]; }
  bool is_flag() const { return scalar()->kind == Kind::kBool; }
};

struct Params {
  std::vector<Param> declared;
  bool parsed = false;
};

Params& params() {
  static Params instance;
  return instance;
}

/// `minCount` gives `--min-count`, and `inputURLList` gives `--input-url-list`.
std::string option_for(std::string_view name) {
  const auto is_upper = [name](std::size_t i) { return name[i] >= 'A' && name[i] <= 'Z'; };
  const auto is_lower = [name](std::size_t i) { return i < name.size() && name[i] >= 'a' && name[i] <= 'z'; };
  std::string option = "--";
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (is_upper(i) && option.back() != '-' && (!is_upper(i - 1) || is_lower(i + 1))) option += '-';
    option += name[i] == '_' ? '-' : is_upper(i) ? static_cast<char>(std::tolower(name[i])) : name[i];
  }
  return option;
}

struct Spelling {
  const char* value_name;
  const char* wanted;
};

Spelling spelling_of(const Type* scalar) {
  switch (scalar->kind) {
    case Kind::kInt:
      return {" INT", "a whole number"};
    case Kind::kFloat:
      return {" NUMBER", "a number"};
    case Kind::kDate:
      return {" DATE", "a date such as 2014-02-28"};
    case Kind::kBool:
      return {"", "true or false"};
    default:
      return {" TEXT", "text"};
  }
}

/// The one word of any scalar but a String.
std::optional<Word> parse_word(const Type* scalar, std::string_view text) {
  std::int64_t whole = 0;
  double number = 0;
  if (scalar->kind == Kind::kInt && parse_int(text, whole)) return whole;
  if (scalar->kind == Kind::kDate && parse_iso_date(text, whole)) return whole;
  if (scalar->kind == Kind::kFloat && parse_float(text, number)) return std::bit_cast<Word>(number);
  if (scalar->kind == Kind::kBool && (text == "true" || text == "false")) return text == "true";
  return std::nullopt;
}

std::string help_text() {
  std::vector<std::pair<std::string, std::string>> rows;
  std::string usage = running_job_options().name;
  for (const Param& param : params().declared) {
    const std::string form = param.option + spelling_of(param.scalar()).value_name;
    const bool required = param.default_text.empty();
    if (required) usage += " " + form;
    rows.emplace_back(form, fmt::format("{}{}({}{})", param.help, param.help.empty() ? "" : " ",
                                        required ? "required" : "default: " + param.default_text,
                                        param.repeats() ? "; may be repeated" : ""));
  }
  rows.emplace_back("--help", "Print this help");

  std::size_t width = 0;
  for (const auto& [form, help] : rows) width = std::max(width, form.size());
  std::string text = fmt::format("Usage: {} [options]\n\nOptions:\n", usage);
  for (const auto& [form, help] : rows) {
    text += fmt::format("  {:{}}  ", form, width);
    for (const char c : help) text += c == '\n' ? "\n" + std::string(width + 4, ' ') : std::string(1, c);
    text += '\n';
  }
  return text;
}

[[noreturn]] void refuse(const std::string& message,
                         const std::string& hint = "--help lists the job's options") {
  throw EarlyExit::usage_error(fmt::format("error: {}\nhint: {}\n", message, hint));
}

Param* find_param(std::string_view option) {
  const auto found = std::ranges::find(params().declared, option, &Param::option);
  return found == params().declared.end() ? nullptr : &*found;
}

[[noreturn]] void refuse_unknown(const std::string& option) {
  if (option == "--help" || option == "-h") throw EarlyExit::help(help_text());
  if (!option.starts_with('-')) {
    const std::size_t colon = option.find(':');  // What follows may be a URL's password.
    refuse(fmt::format("`{}{}` follows no option that takes a value", option.substr(0, colon),
                       colon == option.npos ? "" : ":..."));
  }
  const std::string message = fmt::format("{} has no option {}", running_job_options().name, option);
  for (const JobSetting& setting : job_settings()) {
    if (option != setting.option) continue;
    refuse(message, fmt::format("give it to `pipec run` before the job's file, or set {}", setting.variable));
  }
  refuse(message);
}

void give(Param& param, const std::string& value) {
  if (!param.given.empty() && !param.repeats()) refuse(fmt::format("{} is given twice", param.option));
  if (param.scalar()->kind != Kind::kString && !parse_word(param.scalar(), value)) {
    refuse(fmt::format("{} must be {}, not `{}`", param.option, spelling_of(param.scalar()).wanted, value));
  }
  param.given.push_back(value);
}

void read_arguments(const std::vector<std::string>& arguments) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::size_t equals = arguments[i].starts_with("--") ? arguments[i].find('=') : std::string::npos;
    const std::string option = arguments[i].substr(0, equals);
    Param* param = find_param(option);
    if (param == nullptr) refuse_unknown(option);

    if (equals != std::string::npos) {
      give(*param, arguments[i].substr(equals + 1));
    } else if (param->is_flag()) {
      give(*param, "true");
    } else if (i + 1 < arguments.size() && !arguments[i + 1].starts_with("--")) {
      give(*param, arguments[++i]);
    } else {
      refuse(fmt::format("{} needs a value", option),
             fmt::format("write {0} VALUE, or {0}=VALUE if it starts with two dashes", option));
    }
  }
}

void write_scalar(Word* place, const Type* scalar, const std::string& text) {
  if (scalar->kind == Kind::kString) {
    *reinterpret_cast<String*>(place) = make_string(text);
  } else {
    *place = *parse_word(scalar, text);
  }
}

}  // namespace

void pipe_param_declare(const Type* type, const String* name, const String* help,
                        const String* default_text) {
  if (params().parsed) params() = {};  // A session runs many jobs.
  const std::string option = option_for(name->view());
  if (const Param* rival = find_param(option)) {
    refuse(fmt::format("the params `{}` and `{}` are both the option {}", rival->name, name->view(), option),
           "rename one of them");
  }
  params().declared.push_back({type, std::string(name->view()), option, std::string(help->view()),
                               std::string(default_text->view())});
}

void pipe_params_parse() {
  if (params().parsed) params() = {};
  params().parsed = true;
  read_arguments(running_job_options().arguments);

  std::string missing;
  for (const Param& param : params().declared) {
    if (param.given.empty() && param.default_text.empty())
      missing += (missing.empty() ? "" : ", ") + param.option;
  }
  if (!missing.empty()) refuse(fmt::format("{} needs {}", running_job_options().name, missing));
}

void pipe_param_value(Word* result, const Type* type, const String* name) {
  const Param& param = *std::ranges::find(params().declared, name->view(), &Param::name);
  std::fill_n(result, 1 + type->words, 0);
  if (param.given.empty()) return;

  *result++ = 1;
  if (type->kind == Kind::kOption) *result++ = 1;
  if (param.repeats()) {
    const List items = as_list(result) = make_list(param.scalar(), std::ssize(param.given));
    result = items.items();
  }
  for (const std::string& text : param.given) {
    write_scalar(result, param.scalar(), text);
    result += param.scalar()->words;
  }
}

}  // namespace pipec::rt
