#include "table/text/date_text.h"

#include <strings.h>

#include <cstring>

#include "columns/calendar.h"

namespace croupier {
namespace {

// Microseconds in 64 bits reach a little further.
constexpr int kLatestYear = 290'000;

// Three numbers of two digits, as in "24-01-31" or "10:30:00". Nearly all dates in large files are so.
bool ReadThreePairs(const char* text, char mark, int (&numbers)[3]) {
  constexpr uint64_t kMarkBytes = 0x0000ff0000ff0000;
  const uint64_t expected = (0x3030303030303030 & ~kMarkBytes) | (0x0000010000010000 * mark);
  uint64_t word;
  std::memcpy(&word, text, sizeof(word));
  word ^= expected;
  const uint64_t pairs = word * 10 + (word >> 8);
  for (int i = 0; i < 3; ++i) numbers[i] = static_cast<uint8_t>(pairs >> (24 * i));
  return ((word | (word + 0x0606060606060606)) & 0xf0f0f0f0f0f0f0f0) == 0 && (word & kMarkBytes) == 0;
}

class Reader {
 public:
  explicit Reader(std::string_view text) : at_(text.data()), end_(at_ + text.size()) {}

  bool done() const { return at_ == end_; }
  char peek() const { return done() ? '\0' : *at_; }
  bool Take(char c) {
    if (done() || *at_ != c) return false;
    ++at_;
    return true;
  }
  // Ignores case.
  bool Take(std::string_view word) {
    if (end_ - at_ < std::ssize(word) || strncasecmp(at_, word.data(), word.size()) != 0) return false;
    at_ += word.size();
    return true;
  }
  // Returns how many digits there were, up to `most`.
  int Number(int& value, int most) {
    int count = 0;
    for (value = 0; count < most && !done() && IsDigit(*at_); ++count) value = value * 10 + (*at_++ - '0');
    return count;
  }
  bool TwoDigits(int& value) {
    if (end_ - at_ < 2 || !IsDigit(at_[0]) || !IsDigit(at_[1])) return false;
    value = (at_[0] - '0') * 10 + (at_[1] - '0');
    at_ += 2;
    return true;
  }
  bool OneOrTwoDigits(int& value) { return TwoDigits(value) || Number(value, 1) == 1; }

  bool ThreePairs(char mark, int (&numbers)[3]) {
    if (end_ - at_ < 8 || !ReadThreePairs(at_, mark, numbers)) return false;
    at_ += 8;
    return true;
  }

  bool MonthName(int& month) {
    constexpr std::string_view kNames[] = {"january",   "february", "march",    "april",
                                           "may",       "june",     "july",     "august",
                                           "september", "october",  "november", "december"};
    for (month = 1; month <= 12; ++month) {
      if (Take(kNames[month - 1]) || Take(kNames[month - 1].substr(0, 3))) return true;
    }
    return false;
  }

 private:
  static bool IsDigit(char c) { return static_cast<unsigned char>(c - '0') < 10; }

  const char* at_;
  const char* end_;
};

[[gnu::always_inline]] inline std::optional<int32_t> DayOf(int year, int month, int day) {
  if (month < 1 || month > 12 || day < 1 || (day > 28 && day > DaysInMonth(year, month))) return std::nullopt;
  return static_cast<int32_t>(DaysFromCivil({year, month, day}));
}

// The rest of a date whose first number, of at most two digits, has been read.
void ReadYearLast(Reader& reader, int first, int first_digits, DateText& date) {
  const char mark = reader.peek();
  int second = 0;
  int year = 0;
  if ((mark != '/' && mark != '-' && mark != '.' && mark != ' ') || !reader.Take(mark)) return;
  const int second_digits = reader.Number(second, 2);
  const bool named = second_digits == 0 && reader.MonthName(second);
  if ((!named && (second_digits == 0 || mark == ' ')) || !reader.Take(mark) || reader.Number(year, 4) != 4)
    return;
  // 1.2.2024 is more often a version than a date.
  if (mark == '.' && !named && first_digits + second_digits < 4) return;
  date.day_first = DayOf(year, second, first);
  date.month_first = named || mark == '.' ? date.day_first : DayOf(year, first, second);
}

void ReadDay(Reader& reader, DateText& date) {
  Reader usual = reader;
  if (int century = 0, rest[3] = {}; usual.TwoDigits(century) && usual.ThreePairs('-', rest)) {
    reader = usual;
    date.day_first = date.month_first = DayOf(century * 100 + rest[0], rest[1], rest[2]);
    return;
  }
  const int sign = reader.Take('-') ? -1 : reader.Take('+') ? 1 : 0;
  int year = 0;
  int month = 0;
  int day = 0;
  const int digits = reader.Number(year, sign == 0 ? 4 : 6);
  if (digits >= 4) {
    const char mark = reader.peek() == '/' ? '/' : '-';
    if (year > kLatestYear || !reader.Take(mark) || !reader.OneOrTwoDigits(month) || !reader.Take(mark) ||
        !reader.OneOrTwoDigits(day)) {
      return;
    }
    date.day_first = date.month_first = DayOf(sign < 0 ? -year : year, month, day);
  } else if (sign == 0 && digits > 0 && digits <= 2) {
    ReadYearLast(reader, year, digits, date);
  } else if (sign == 0 && digits == 0 && reader.MonthName(month) && reader.Take(' ') &&
             reader.OneOrTwoDigits(day)) {
    reader.Take(',');
    if (reader.Take(' ') && reader.Number(year, 4) == 4)
      date.day_first = date.month_first = DayOf(year, month, day);
  }
}

bool ReadOffset(Reader& reader, DateText& date) {
  if (reader.Take('Z') || (reader.peek() == 'U' && reader.Take("UTC"))) {
    date.offset_seconds = 0;
    return true;
  }
  const int sign = reader.Take('+') ? 1 : reader.Take('-') ? -1 : 0;
  int hours = 0;
  int minutes = 0;
  int seconds = 0;
  if (sign == 0 || !reader.TwoDigits(hours)) return false;
  if (!reader.done()) {
    reader.Take(':');
    if (!reader.TwoDigits(minutes) || (reader.Take(':') && !reader.TwoDigits(seconds))) return false;
  }
  date.offset_seconds = sign * (hours * 3600 + minutes * 60 + seconds);
  return hours <= 18 && minutes < 60 && seconds < 60;
}

bool ReadTime(Reader& reader, DateText& date) {
  int clock[3] = {};
  auto& [hour, minute, second] = clock;
  int micros = 0;
  bool has_seconds = reader.ThreePairs(':', clock);
  if (!has_seconds) {
    second = 0;
    if (!reader.OneOrTwoDigits(hour) || !reader.Take(':') || !reader.TwoDigits(minute)) return false;
    has_seconds = reader.Take(':');
    if (has_seconds && !reader.TwoDigits(second)) return false;
  }
  if (has_seconds && reader.Take('.')) {
    constexpr int kScales[] = {0, 100'000, 10'000, 1'000, 100, 10, 1};
    const int digits = reader.Number(micros, 6);
    if (digits == 0) return false;
    micros *= kScales[digits];
    while (reader.Take('0')) continue;
  }
  if (reader.Take(' ') && reader.done()) return false;
  if (reader.peek() >= 'A' && reader.peek() != 'Z') {
    const bool is_pm = reader.Take("pm");
    if (is_pm || reader.Take("am")) {
      if (hour < 1 || hour > 12) return false;
      hour = hour % 12 + (is_pm ? 12 : 0);
    }
  }
  date.micros_of_day = (hour * 3600 + minute * 60 + second) * kMicrosPerSecond + micros;
  return hour < 24 && minute < 60 && second < 60 && (reader.done() || ReadOffset(reader, date));
}

}  // namespace

bool SplitDate(std::string_view text, DateText& date) {
  Reader reader(text);
  date = {};
  ReadDay(reader, date);
  if (!date.day_first && !date.month_first) return false;
  if (reader.done()) return true;
  return (reader.Take('T') || reader.Take(' ')) && ReadTime(reader, date) && reader.done();
}

}  // namespace croupier
