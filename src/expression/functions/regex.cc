#include "expression/functions/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "expression/literals.h"

namespace croupier {
namespace {

constexpr size_t kMaxStackBytes = 4 << 20;

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

// Java's line ends are fewer than any set that PCRE2 offers.
constexpr Text kAnyButLineEnd = R"([^\n\r\x85\u2028\u2029])";
constexpr Text kEndOrLastLineEnd = R"((?=(?:\r\n|(?<!\r)\n|[\r\x85\u2028\u2029])?\z))";

// A Java pattern in PCRE2's syntax.
struct Respelled {
  std::string pattern;
  Text foreign;  // the first piece that PCRE2 would accept with another meaning, if there is one
};

// The length of the escape, opening bracket or character with which `rest` starts.
size_t PieceLength(Text rest) {
  if (rest.starts_with("\\Q")) return std::min(rest.find("\\E"), rest.size() - 2) + 2;
  if (rest.starts_with("\\p{") || rest.starts_with("\\P{"))
    return std::min(rest.find('}'), rest.size() - 1) + 1;
  if (rest[0] == '\\') return 2;
  // A closing bracket that comes first is a member.
  return rest.starts_with("[^]") ? 3 : rest.starts_with("[]") ? 2 : 1;
}

Respelled Respell(Text pattern) {
  std::string spelled;
  bool in_class = false;
  bool changes_lines = false;
  for (Text rest = pattern; !rest.empty();) {
    const Text piece = rest.substr(0, PieceLength(rest));
    const bool is_property = piece.starts_with("\\p{") || piece.starts_with("\\P{");
    if ((is_property && piece.size() > 6) || rest.starts_with("\\x{") || piece == "\\C" || piece == "\\K")
      return {"", piece};
    if (in_class && (piece[0] == '[' || rest.starts_with("&&")))
      return {"", rest.substr(0, piece[0] == '[' ? 1 : 2)};
    if (!in_class && rest.starts_with("(*")) return {"", "(*"};
    if (!in_class && rest.starts_with("(?")) {
      // Java ignores the case of ASCII letters only.
      const Text flags = rest.substr(0, rest.find_first_not_of("imsxduU-", 2));
      if (flags.find_first_of(IsAscii(pattern) ? "duU" : "iduU") != Text::npos) return {"", flags};
      changes_lines |= flags.find_first_of("msx") != Text::npos;
    }
    spelled += in_class ? piece : piece == "." ? kAnyButLineEnd : piece == "$" ? kEndOrLastLineEnd : piece;
    in_class = in_class ? piece != "]" : piece[0] == '[';
    rest.remove_prefix(piece.size());
  }
  return {changes_lines ? std::string(pattern) : spelled, {}};
}

std::string Describe(int error) {
  unsigned char message[200];
  pcre2_get_error_message(error, message, sizeof(message));
  return reinterpret_cast<const char*>(message);
}

}  // namespace

struct Regex::Compiled {
  Owned<pcre2_code> code{nullptr, pcre2_code_free};
  Owned<pcre2_match_data> match{nullptr, pcre2_match_data_free};
  Owned<pcre2_jit_stack> stack{pcre2_jit_stack_create(32 << 10, kMaxStackBytes, nullptr),
                               pcre2_jit_stack_free};
  Owned<pcre2_match_context> context{pcre2_match_context_create(nullptr), pcre2_match_context_free};

  const size_t* bounds() const { return pcre2_get_ovector_pointer(match.get()); }
};

Regex::Regex() : compiled_(std::make_unique<Compiled>()) {
  pcre2_jit_stack_assign(compiled_->context.get(), nullptr, compiled_->stack.get());
}

Regex::~Regex() = default;

Status Regex::Compile() {
  const auto refuse = [&](const std::string& why) {
    return Status::Invalid("the regular expression ", StringLiteral(pattern_)->ToString(),
                           " is not supported: ", why);
  };
  compiled_->code.reset();
  const auto [pattern, foreign] = Respell(pattern_);
  if (!foreign.empty()) return refuse("it uses " + std::string(foreign));
  const Owned<pcre2_compile_context> options(pcre2_compile_context_create(nullptr),
                                             pcre2_compile_context_free);
  pcre2_set_newline(options.get(), PCRE2_NEWLINE_ANY);
  int error = 0;
  size_t position = 0;
  compiled_->code.reset(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(pattern.data()), pattern.size(),
                                      PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_ALT_BSUX, &error, &position,
                                      options.get()));
  if (compiled_->code == nullptr) return refuse(Describe(error));
  pcre2_jit_compile(compiled_->code.get(), PCRE2_JIT_COMPLETE);
  compiled_->match.reset(pcre2_match_data_create_from_pattern(compiled_->code.get(), nullptr));
  num_groups_ = static_cast<int>(pcre2_get_ovector_count(compiled_->match.get())) - 1;
  return Status::OK();
}

void Regex::Reset(Text pattern, Text text) {
  if (status_.ok() && (compiled_->code == nullptr || pattern != pattern_)) {
    pattern_ = pattern;
    status_ = Compile();
  }
  text_ = text.empty() ? "" : text;
  next_ = 0;
}

bool Regex::Find() {
  if (!status_.ok() || next_ > text_.size()) return false;
  const int found = pcre2_match(compiled_->code.get(), reinterpret_cast<PCRE2_SPTR>(text_.data()),
                                text_.size(), next_, 0, compiled_->match.get(), compiled_->context.get());
  if (found < 0 && found != PCRE2_ERROR_NOMATCH) {
    status_ =
        Status::Invalid("the regular expression ", StringLiteral(pattern_)->ToString(),
                        " gave up on a value (", Describe(found), "); write it so that it backtracks less");
  }
  if (found < 0) return false;
  next_ = end() + (begin() < end() ? 0 : std::max<size_t>(1, FirstCharacters(text_.substr(end()), 1).size()));
  return true;
}

Text Regex::Group(int group) const {
  const size_t* bounds = compiled_->bounds() + 2 * group;
  return bounds[0] == PCRE2_UNSET ? Text() : text_.substr(bounds[0], bounds[1] - bounds[0]);
}

size_t Regex::begin() const { return compiled_->bounds()[0]; }
size_t Regex::end() const { return compiled_->bounds()[1]; }

}  // namespace croupier
