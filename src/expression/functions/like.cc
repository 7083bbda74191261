// LIKE and ILIKE.
#include "expression/function.h"
#include "expression/functions/utf8.h"
#include "expression/kernels/row_kernel.h"

namespace croupier {
namespace {

// A pattern is cut at each %, into segments that match a fixed number of characters.
class LikePattern {
 public:
  // Empty if the escape character comes before anything but %, _ or itself.
  static std::optional<LikePattern> Compile(Text pattern, Text escape) {
    LikePattern compiled;
    while (!pattern.empty()) {
      Text character = TakeCharacter(pattern);
      Segment& segment = compiled.segments_.back();
      if (character == escape) {
        character = TakeCharacter(pattern);
        if (character != "%" && character != "_" && character != escape) return std::nullopt;
      } else if (character == "%") {
        compiled.segments_.emplace_back();
        continue;
      } else if (character == "_") {
        segment.runs.emplace_back();
        ++segment.characters;
        continue;
      }
      segment.runs.back() += character;
      ++segment.characters;
    }
    return compiled;
  }

  bool Matches(Text text) const {
    if (!segments_.front().TakeFrom(text)) return false;
    if (segments_.size() == 1) return text.empty();
    for (size_t i = 1; i + 1 < segments_.size(); ++i) {
      if (!segments_[i].FindAndTakeFrom(text)) return false;
    }
    const Segment& last = segments_.back();
    if (last.runs.size() == 1) return text.ends_with(last.runs[0]);
    text.remove_prefix(FirstCharacters(text, CountCharacters(text) - last.characters).size());
    return last.TakeFrom(text);
  }

  // The longest text that every match holds and that would have to be searched for.
  Text InnerText() const {
    Text longest;
    for (size_t i = 1; i + 1 < segments_.size(); ++i) {
      for (const std::string& run : segments_[i].runs) longest = run.size() > longest.size() ? run : longest;
    }
    return longest;
  }

 private:
  struct Segment {
    std::vector<std::string> runs{1};  // with one _ between each two
    int64_t characters = 0;

    bool TakeFrom(Text& text) const {
      for (const std::string& run : runs) {
        if (&run != runs.data() && TakeCharacter(text).empty()) return false;
        if (!text.starts_with(run)) return false;
        text.remove_prefix(run.size());
      }
      return true;
    }

    bool FindAndTakeFrom(Text& text) const {
      for (size_t found = 0; (found = text.find(runs[0])) != Text::npos; TakeCharacter(text)) {
        text.remove_prefix(found);
        if (Text rest = text; TakeFrom(rest)) {
          text = rest;
          return true;
        }
        if (text.empty()) break;
      }
      return false;
    }
  };

  std::vector<Segment> segments_{1};
};

// One vectorized pass over all rows' characters looks for three bytes of `inner`, and so finds the few rows
// that are worth matching.
Column MatchRowsHolding(Text inner, const LikePattern& pattern, const arrow::ArrayData& column) {
  constexpr int64_t kBlock = 4096;
  const ByteValues values(column);
  const int64_t end = values.offsets[column.length] - std::ssize(inner) + 1;
  const size_t middle = inner.size() / 2;
  const size_t last = inner.size() - 1;
  Bits matches(column.length, false);
  int64_t row = 0;
  int64_t tested_below = 0;
  for (int64_t first = values.offsets[0]; first < end; first += kBlock) {
    const int64_t count = std::min(kBlock, end - first);
    const char* chars = values.chars + first;
    uint8_t found[kBlock];
    for (int64_t i = 0; i < count; ++i) {
      found[i] =
          (chars[i] == inner[0]) & (chars[i + middle] == inner[middle]) & (chars[i + last] == inner[last]);
    }
    while (tested_below < first + count) {
      const int64_t from = std::max<int64_t>(0, tested_below - first);
      const auto* next = static_cast<const uint8_t*>(std::memchr(found + from, 1, count - from));
      if (next == nullptr) break;
      while (values.offsets[row + 1] <= first + (next - found)) ++row;
      matches.Set(row, pattern.Matches(values[row]));
      tested_below = values.offsets[row + 1];
    }
  }
  return BoolColumn(std::move(matches), ValidityBuffer(column));
}

Status BadEscape(Text pattern) {
  return Status::Invalid("in the LIKE pattern ", StringLiteral(pattern)->ToString(),
                         " the escape character must come before %, _ or itself");
}

Result<Column> Like(const KernelCall& call) {
  const Text escape = call.args.size() > 2 ? ByteValues(*call.args[2])[0] : "\\";
  if (call.args[1]->length > 1) {
    return RunRows(call, [&](Text text, Text pattern) -> Checked<bool> {
      const std::optional<LikePattern> compiled = LikePattern::Compile(pattern, escape);
      return compiled ? Checked(compiled->Matches(text)) : Fault::kMalformed;
    });
  }
  const std::optional<LikePattern> pattern = LikePattern::Compile(ByteValues(*call.args[1])[0], escape);
  if (!pattern) return BadEscape(ByteValues(*call.args[1])[0]);
  if (!pattern->InnerText().empty()) return MatchRowsHolding(pattern->InnerText(), *pattern, *call.args[0]);
  return RunRows(call, [&](Text text) { return pattern->Matches(text); });
}

Result<ExprPtr> BindLike(const Function& function, Args args) {
  ARROW_RETURN_NOT_OK(CastEach(args, {arrow::utf8(), arrow::utf8()}));
  const Text escape = args.size() > 2 ? StringValue(*args[2]).value_or("") : "\\";
  if (CountCharacters(escape) != 1) return Status::TypeError("the escape must be one literal character");
  if (const auto pattern = StringValue(*args[1]); pattern && !LikePattern::Compile(*pattern, escape))
    return BadEscape(*pattern);
  return function.Of(std::move(args), arrow::boolean());
}

Result<ExprPtr> BindIgnoringCase(const Function&, Args args) {
  for (int i = 0; i < 2; ++i) {
    ARROW_ASSIGN_OR_RAISE(args[i], Apply("lower", {args[i]}));
  }
  return Call("like", std::move(args));
}

}  // namespace

void AddLike(FunctionCatalog& catalog) {
  catalog.Add("like", {2, 3, BindLike}, Like, kMayFail).is_safe = [](const Expr& call) {
    return call.args()[1]->constant();
  };
  catalog.Add("ilike", {2, 3, BindIgnoringCase});
}

}  // namespace croupier
