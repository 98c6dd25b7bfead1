#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "runtime/io/arena.h"
#include "runtime/io/json/plan.h"
#include "runtime/io/json/tokens.h"

namespace pipec::rt::json {

/// Turns tokens into values that borrow from the text and from the decoder.
class Decoder {
 public:
  /// Whether what the plan skips must be valid JSON too, or need only have matching brackets.
  enum class Skipped : std::uint8_t { kChecked, kUnchecked };

  Decoder(Step plan, Skipped skipped);
  /// Decodes and checks everything.
  explicit Decoder(const Type* type) : Decoder(plan_decoding(type, {}, {}), Skipped::kChecked) {}
  ~Decoder();

  /// Finds the tokens of a text, which is followed by a line end and kReadPadding.
  bool open(std::string_view text);
  const Document& document() const { return document_; }
  /// Decodes one value over zeroed words. Gives the token after it, or null.
  Token decode(Token token, Word* out);

  /// Copies any text, which should be exactly one value, and decodes that.
  bool decode_whole(std::string_view text, Word* out);
  /// Why `decode_whole` gave false.
  std::string explain() const;
  /// What might help, or nothing.
  std::string_view hint() const;

  /// Ends the life of all values so far.
  void clear();

 private:
  Token value(Step& step, Token token, Word* out);
  Token skip(Token token);
  Token integer(const Step& step, Token token, Word* out);
  Token unusual_integer(const Step& step, Token token, Word* out);
  Token real(const Step& step, Token token, Word* out);
  Token boolean(const Step& step, Token token, Word* out);
  Token string(const Step& step, Token token, Word* out);
  Token unusual_string(const Step& step, Token token, Word* out);
  Token time(const Step& step, Token token, Word* out);
  Token option(Step& step, Token token, Word* out);
  Token record(Step& step, Token token, Word* out);
  Token tuple(Step& step, Token token, Word* out);
  Token list(Step& step, Token token, Word* out);
  Token map(Step& step, Token token, Word* out);
  Token map_key(Step& step, Token token, Word* out);

  bool is_at(const Member& member, Token token) const;
  Member* identify(Step& record, Member& previous, Token token);
  Word* make_room(Step& step, const Word* items, std::size_t words, std::size_t more);
  /// Notes that the value at `token` does not fit the step, or that it lacks the step's field.
  Token misfit(const Step& step, Token token, bool is_missing = false);

  Document document_;
  Step plan_;
  const Skipped skipped_;
  Tokenizer tokenizer_;
  Arena arena_;
  std::vector<Step*> steps_with_room_;
  std::vector<std::pair<const Type*, std::unique_ptr<Decoder>>> key_decoders_;

  const char* unreadable_ = nullptr;
  const Step* misfit_step_ = nullptr;
  Token misfit_token_ = nullptr;
  bool is_missing_ = false;
};

}  // namespace pipec::rt::json
