// Forgiving reads of simdjson's values: one of another type counts as empty. Broken JSON throws.
#pragma once

#include <simdjson.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace croupier::report {

using JsonValue = simdjson::ondemand::value;

// A field's name, as it stands in the line.
class JsonKey {
 public:
  explicit JsonKey(const char* text) : text_(text) {}

  template <size_t kSize>
  bool operator==(const char (&name)[kSize]) const {
    static_assert(kSize < simdjson::SIMDJSON_PADDING);
    return std::memcmp(text_, name, kSize - 1) == 0 && text_[kSize - 1] == '"';
  }

  std::string_view text() const {
    size_t size = 0;
    while (text_[size] != '"') ++size;
    return {text_, size};
  }

 private:
  const char* text_;
};

// `object` is a value or a document. Values that `visit` leaves alone are skipped unread, and so are all the
// rest once it returns true.
template <typename Json, typename Visit>
void ForEachFieldUntil(Json& object, Visit visit) {
  auto fields = object.get_object();
  if (fields.error() == simdjson::INCORRECT_TYPE) return;
  for (simdjson::ondemand::field field : fields) {
    if (visit(JsonKey(field.key().raw()), field.value())) return;
  }
}

template <typename Json, typename Visit>
void ForEachField(Json& object, Visit visit) {
  ForEachFieldUntil(object, [&](JsonKey key, JsonValue& value) {
    visit(key, value);
    return false;
  });
}

template <typename Visit>
void ForEachElement(JsonValue& array, Visit visit) {
  auto elements = array.get_array();
  if (elements.error() == simdjson::INCORRECT_TYPE) return;
  for (JsonValue element : elements) visit(element);
}

inline std::string_view TextOf(JsonValue& value) {
  std::string_view text;
  return value.get_string().get(text) == simdjson::SUCCESS ? text : "";
}

// SQL metrics are numbers in strings. The result is not negative, and so small that sums cannot overflow.
inline int64_t CountOf(JsonValue& value) {
  constexpr int64_t kMost = int64_t{1} << 56;
  std::string_view token = value.raw_json_token();
  if (token.starts_with('"')) token.remove_prefix(1);
  int64_t count = 0;
  std::from_chars(token.data(), token.data() + token.size(), count);
  return std::clamp<int64_t>(count, 0, kMost);
}

inline int IdOf(JsonValue& value) { return static_cast<int>(std::min<int64_t>(CountOf(value), INT32_MAX)); }
// From milliseconds.
inline double SecondsOf(JsonValue& value) { return static_cast<double>(CountOf(value)) / 1000; }

}  // namespace croupier::report
