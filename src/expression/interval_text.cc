#include "expression/interval_text.h"

#include <arrow/util/string.h>

#include <vector>

#include "columns/calendar.h"
#include "columns/parse_value.h"

namespace croupier {
namespace {

struct Unit {
  std::string_view name;
  IntervalField field;
  int64_t length;
};

constexpr Unit kUnits[] = {{"year", IntervalField::kYear, 12},
                           {"month", IntervalField::kMonth, 1},
                           {"day", IntervalField::kDay, kMicrosPerDay},
                           {"hour", IntervalField::kHour, kMicrosPerHour},
                           {"minute", IntervalField::kMinute, kMicrosPerMinute},
                           {"second", IntervalField::kSecond, kMicrosPerSecond},
                           {"week", IntervalField::kDay, 7 * kMicrosPerDay},
                           {"millisecond", IntervalField::kSecond, 1000},
                           {"microsecond", IntervalField::kSecond, 1}};

const Unit* FindUnit(std::string_view word) {
  if (word.ends_with('s')) word.remove_suffix(1);
  const auto* found = std::ranges::find(kUnits, word, &Unit::name);
  return found == std::end(kUnits) ? nullptr : found;
}

bool IsYearMonth(IntervalField field) { return field <= IntervalField::kMonth; }

bool Fits(Int128 value, IntervalField field) {
  return IsYearMonth(field) ? value == static_cast<int32_t>(value) : value == static_cast<int64_t>(value);
}

// Removes an unsigned number from the front of `text`. Only seconds may have a fraction.
std::optional<Int128> TakeAmount(std::string_view& text, int64_t length) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  const std::optional<int64_t> whole = ParseInteger(digits);
  if (!whole) return std::nullopt;
  text.remove_prefix(digits.size());
  return Int128{*whole} * length + (length == kMicrosPerSecond ? TakeFraction(text) : 0);
}

int TakeSign(std::string_view& text) {
  const int sign = text.starts_with('-') ? -1 : 1;
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  return sign;
}

// Without quotes, and with each sign joined to its number.
std::vector<std::string> SplitWords(std::string_view text) {
  std::vector<std::string> words;
  bool in_word = false;
  for (const char c : arrow::internal::AsciiToLower(text)) {
    if (static_cast<unsigned char>(c) <= ' ' || c == '\'' || c == '"') {
      in_word = !words.empty() && (words.back() == "-" || words.back() == "+");
    } else if (!std::exchange(in_word, true)) {
      words.emplace_back(1, c);
    } else if ((c == '-' || c == '+') && (words.back() == "-" || words.back() == "+")) {
      words.back() = words.back()[0] == c ? "+" : "-";
    } else {
      words.back() += c;
    }
  }
  if (!words.empty() && words[0] == "interval") words.erase(words.begin());
  return words;
}

// numbers... FIRST TO LAST
std::optional<IntervalValue> ReadRange(const std::vector<std::string>& words) {
  const Unit* first = FindUnit(words[words.size() - 3]);
  const Unit* last = FindUnit(words.back());
  if (first == nullptr || last == nullptr || first->field >= last->field ||
      IsYearMonth(first->field) != IsYearMonth(last->field)) {
    return std::nullopt;
  }
  const IntervalFields fields{first->field, last->field};
  const auto value = ParseIntervalNumbers(words[0] + (words.size() == 5 ? " " + words[1] : ""), fields);
  return value ? std::optional(IntervalValue{fields, *value}) : std::nullopt;
}

// number UNIT number UNIT ...
std::optional<IntervalValue> ReadAmounts(const std::vector<std::string>& words) {
  if (words.empty() || words.size() % 2 != 0) return std::nullopt;
  IntervalFields fields{IntervalField::kSecond, IntervalField::kYear};
  Int128 total = 0;
  for (size_t i = 0; i < words.size(); i += 2) {
    const Unit* unit = FindUnit(words[i + 1]);
    if (unit == nullptr) return std::nullopt;
    std::string_view number = words[i];
    const int sign = TakeSign(number);
    const std::optional<Int128> amount = TakeAmount(number, unit->length);
    if (!amount || !number.empty()) return std::nullopt;
    total += sign * *amount;
    fields = {std::min(fields.first, unit->field), std::max(fields.last, unit->field)};
  }
  if (IsYearMonth(fields.first) != IsYearMonth(fields.last) || !Fits(total, fields.first))
    return std::nullopt;
  return IntervalValue{fields, static_cast<int64_t>(total)};
}

}  // namespace

int64_t LengthOf(IntervalField field) { return kUnits[static_cast<int>(field)].length; }

std::optional<int64_t> ParseIntervalNumbers(std::string_view text, IntervalFields fields) {
  constexpr std::string_view kSeparatorBefore = "_-_ ::";
  text = TrimBlanks(text);
  const int sign = TakeSign(text);
  Int128 total = 0;
  for (auto i = static_cast<size_t>(fields.first); i <= static_cast<size_t>(fields.last); ++i) {
    const bool leading = kUnits[i].field == fields.first;
    if (!leading && !text.starts_with(kSeparatorBefore[i])) return std::nullopt;
    text.remove_prefix(leading ? 0 : 1);
    const std::optional<Int128> amount = TakeAmount(text, kUnits[i].length);
    if (!amount || (!leading && *amount >= kUnits[i - 1].length)) return std::nullopt;
    total += sign * *amount;
  }
  if (!text.empty() || !Fits(total, fields.first)) return std::nullopt;
  return static_cast<int64_t>(total);
}

Result<IntervalValue> ParseInterval(std::string_view text) {
  const std::vector<std::string> words = SplitWords(text);
  const bool is_range = (words.size() == 4 || words.size() == 5) && words[words.size() - 2] == "to";
  if (const std::optional<IntervalValue> interval = is_range ? ReadRange(words) : ReadAmounts(words))
    return *interval;
  return Status::Invalid(
      "cannot read INTERVAL ", text,
      "; give years and months, or days to seconds, as in '1-2' YEAR TO MONTH or 1 DAY 2 HOURS");
}

}  // namespace croupier
