// upper, lower and initcap, by Unicode's full case mappings.
#include <arrow/array/array_base.h>
#include <arrow/compute/exec.h>
#include <arrow/compute/initialize.h>
#include <arrow/util/string.h>

#include <unordered_map>

#include "base/memory_pool.h"
#include "expression/function.h"
#include "expression/functions/utf8.h"
#include "expression/kernels/row_kernel.h"

namespace croupier {
namespace {

// No later code point has a case.
constexpr char32_t kCasedBelow = 0x1ea00;

// Arrow maps one character to one. These become several, which follow them here.
constexpr Text kUpperExpansions =
    "ßSS ŉʼN ǰJ̌ ΐΪ́ ΰΫ́ ևԵՒ ẖH̱ ẗT̈ ẘW̊ ẙY̊ ẚAʾ ὐΥ̓ ὒΥ̓̀ ὔΥ̓́ ὖΥ̓͂ ᾀἈΙ "
    "ᾁἉΙ ᾂἊΙ ᾃἋΙ ᾄἌΙ ᾅἍΙ ᾆἎΙ ᾇἏΙ ᾈἈΙ ᾉἉΙ ᾊἊΙ ᾋἋΙ ᾌἌΙ ᾍἍΙ ᾎἎΙ ᾏἏΙ ᾐἨΙ "
    "ᾑἩΙ ᾒἪΙ ᾓἫΙ ᾔἬΙ ᾕἭΙ ᾖἮΙ ᾗἯΙ ᾘἨΙ ᾙἩΙ ᾚἪΙ ᾛἫΙ ᾜἬΙ ᾝἭΙ ᾞἮΙ ᾟἯΙ ᾠὨΙ "
    "ᾡὩΙ ᾢὪΙ ᾣὫΙ ᾤὬΙ ᾥὭΙ ᾦὮΙ ᾧὯΙ ᾨὨΙ ᾩὩΙ ᾪὪΙ ᾫὫΙ ᾬὬΙ ᾭὭΙ ᾮὮΙ ᾯὯΙ ᾲᾺΙ "
    "ᾳΑΙ ᾴΆΙ ᾶΑ͂ ᾷΑ͂Ι ᾼΑΙ ῂῊΙ ῃΗΙ ῄΉΙ ῆΗ͂ ῇΗ͂Ι ῌΗΙ ῒΪ̀ ΐΪ́ ῖΙ͂ ῗΪ͂ ῢΫ̀ "
    "ΰΫ́ ῤΡ̓ ῦΥ͂ ῧΫ͂ ῲῺΙ ῳΩΙ ῴΏΙ ῶΩ͂ ῷΩ͂Ι ῼΩΙ ﬀFF ﬁFI ﬂFL ﬃFFI ﬄFFL ﬅST "
    "ﬆST ﬓՄՆ ﬔՄԵ ﬕՄԻ ﬖՎՆ ﬗՄԽ";
constexpr Text kLowerExpansions = "İi̇";

// The characters that change, and what they become.
using CaseMap = std::unordered_map<char32_t, std::string>;

Result<CaseMap> LoadCaseMap(const std::string& arrow_function, Text expansions) {
  BytesBuilder all(1);
  for (char32_t code = 0; code < kCasedBelow; ++code) {
    if (code < 0xd800 || code > 0xdfff) all.Commit(WriteCodePoint(code, all.Reserve(4)));
  }
  all.EndRow();
  const Column original = all.Finish(arrow::utf8(), nullptr);
  ARROW_RETURN_NOT_OK(arrow::compute::Initialize());
  arrow::compute::ExecContext context(EnginePool());
  ARROW_ASSIGN_OR_RAISE(const arrow::Datum mapped,
                        arrow::compute::CallFunction(arrow_function, {original}, &context));

  CaseMap map;
  for (Text before = ByteValues(*original)[0], after = ByteValues(*mapped.array())[0]; !before.empty();) {
    const Text from = TakeCharacter(before);
    if (const Text to = TakeCharacter(after); to != from) map[CodePoint(from)] = to;
  }
  for (Text entry : arrow::internal::SplitString(expansions, ' ')) {
    const char32_t code = CodePoint(TakeCharacter(entry));
    map[code] = entry;
  }
  return map;
}

class CaseMaps {
 public:
  static const Result<CaseMaps>& Get() {
    static const Result<CaseMaps> maps = []() -> Result<CaseMaps> {
      CaseMaps loaded;
      ARROW_ASSIGN_OR_RAISE(loaded.upper_, LoadCaseMap("utf8_upper", kUpperExpansions));
      ARROW_ASSIGN_OR_RAISE(loaded.lower_, LoadCaseMap("utf8_lower", kLowerExpansions));
      return loaded;
    }();
    return maps;
  }

  Text Upper(Text character) const { return Map(upper_, character); }

  // Of the character at `position` of `text`, because a sigma that ends a word has a form of its own.
  Text Lower(Text text, size_t position) const {
    const Text character = FirstCharacters(text.substr(position), 1);
    if (character != "Σ") return Map(lower_, character);
    Text before = text.substr(0, position);
    Text after = text.substr(position + character.size());
    while (!before.empty() && IsWithinWord(LastCharacter(before)))
      before.remove_suffix(LastCharacter(before).size());
    while (!after.empty() && IsWithinWord(FirstCharacters(after, 1))) TakeCharacter(after);
    const bool ends_word = !before.empty() && HasCase(LastCharacter(before)) &&
                           (after.empty() || !HasCase(FirstCharacters(after, 1)));
    return ends_word ? "ς" : "σ";
  }

 private:
  static Text Map(const CaseMap& map, Text character) {
    const auto found = map.find(CodePoint(character));
    return found == map.end() ? character : found->second;
  }
  static bool IsWithinWord(Text character) {
    const char32_t code = CodePoint(character);
    return (code >= 0x2b0 && code <= 0x36f) || Text("'.:^`·‘’").find(character) != Text::npos;
  }
  bool HasCase(Text character) const {
    return upper_.contains(CodePoint(character)) || lower_.contains(CodePoint(character));
  }

  CaseMap upper_;
  CaseMap lower_;
};

enum class LetterCase { kUpper, kLower, kWords };

// The letter that starts a word: the first of an expansion stays upper case, and digraphs have a form of
// their own.
void AppendTitle(BytesBuilder& out, Text character, const CaseMaps& maps) {
  const char32_t code = CodePoint(character);
  if ((code >= 0x1c4 && code <= 0x1cc) || (code >= 0x1f1 && code <= 0x1f3)) {
    return out.Commit(WriteCodePoint(code >= 0x1f1 ? 0x1f2 : code - (code - 0x1c4) % 3 + 1, out.Reserve(4)));
  }
  const bool georgian = code >= 0x10d0 && code <= 0x10ff;
  const Text upper = georgian ? character : maps.Upper(character);
  out.Append(FirstCharacters(upper, 1));
  for (size_t at = FirstCharacters(upper, 1).size(); at < upper.size();
       at += FirstCharacters(upper.substr(at), 1).size()) {
    out.Append(maps.Lower(upper, at));
  }
}

Column ChangeAsciiCase(const arrow::ArrayData& column, LetterCase wanted) {
  const Text all = AllCharacters(column);
  const ByteValues values(column);
  PoolArray<char> chars(all.size());
  const char from = wanted == LetterCase::kUpper ? 'a' : 'A';
  std::ranges::transform(all, chars.begin(), [from](char c) {
    return static_cast<char>(static_cast<unsigned char>(c - from) < 26 ? c ^ 0x20 : c);
  });
  PoolArray<int32_t> offsets(column.length + 1);
  std::transform(values.offsets, values.offsets + offsets.size(), offsets.begin(),
                 [first = values.offsets[0]](int32_t offset) { return offset - first; });
  for (int64_t row = 0; wanted == LetterCase::kWords && row < column.length; ++row) {
    for (int32_t i = offsets[row]; i < offsets[row + 1]; ++i) {
      if ((i == offsets[row] || chars[i - 1] == ' ') && chars[i] >= 'a' && chars[i] <= 'z') chars[i] ^= 0x20;
    }
  }
  return MakeColumn(column.type, column.length, {ValidityBuffer(column), offsets.Finish(), chars.Finish()});
}

Kernel CaseKernel(LetterCase wanted) {
  return [wanted](const KernelCall& call) -> Result<Column> {
    if (IsAscii(AllCharacters(*call.args[0]))) return ChangeAsciiCase(*call.args[0], wanted);
    ARROW_RETURN_NOT_OK(CaseMaps::Get().status());
    return RunRows(call, [wanted, &maps = *CaseMaps::Get()](BytesBuilder& out, Text text) {
      for (Text rest = text; !rest.empty();) {
        const size_t position = text.size() - rest.size();
        const Text character = TakeCharacter(rest);
        if (wanted == LetterCase::kWords && (position == 0 || text[position - 1] == ' ')) {
          AppendTitle(out, character, maps);
        } else if (const auto byte = static_cast<unsigned char>(character[0]);
                   byte < 0x80 && character.size() == 1) {
          const bool flips =
              static_cast<unsigned char>(byte - (wanted == LetterCase::kUpper ? 'a' : 'A')) < 26;
          out.Commit(std::fill_n(out.Reserve(1), 1, static_cast<char>(flips ? byte ^ 0x20 : byte)));
        } else {
          out.Append(wanted == LetterCase::kUpper ? maps.Upper(character) : maps.Lower(text, position));
        }
      }
    });
  };
}

}  // namespace

void AddLetterCase(FunctionCatalog& catalog) {
  const Signature signature = Takes({arrow::utf8()}, arrow::utf8());
  catalog.Add("upper ucase", signature, CaseKernel(LetterCase::kUpper));
  catalog.Add("lower lcase", signature, CaseKernel(LetterCase::kLower));
  catalog.Add("initcap", signature, CaseKernel(LetterCase::kWords));
}

}  // namespace croupier
