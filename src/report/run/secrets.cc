#include "report/run/secrets.h"

#include <arrow/util/string.h>

#include <algorithm>
#include <vector>

#include "base/printable.h"

namespace croupier::report {
namespace {

constexpr std::string_view kLabels[] = {
    "secret",      "passw",       "pwd",       "token",          "credential",  "access.key", "accesskey",
    "access_key",  "apikey",      "api.key",   "api_key",        "account.key", "accountkey", "privatekey",
    "private.key", "private_key", "signature", "encryption.key", ".sas.",       "&sig",       "?sig"};
// Shorter values are words such as "true", which other text has too.
constexpr size_t kLeastSecretBytes = 6;
constexpr size_t kMostSecrets = 1000;
constexpr size_t kMostPlainKeys = 10'000;
constexpr size_t kMostLabelBytes = 128;
constexpr size_t kMostUserBytes = 1024;

size_t Skip(std::string_view text, size_t from, std::string_view characters) {
  return std::min(text.find_first_not_of(characters, from), text.size());
}

// Marks the value in `password=x`, `"token": "x"` or `secret.key 'x'`, whose label ends at or after `at`.
void MarkLabelledValue(std::string_view lower, size_t at, std::vector<bool>& hidden) {
  at = Skip(lower.substr(0, at + kMostLabelBytes), at, "abcdefghijklmnopqrstuvwxyz0123456789._");
  const size_t label_end = at < lower.size() && (lower[at] == '\'' || lower[at] == '"') ? at + 1 : at;
  const size_t begin = Skip(lower, label_end, " =:->");
  if (begin == lower.size() || begin == label_end) return;
  const bool is_quoted = lower[begin] == '\'' || lower[begin] == '"';
  if (!is_quoted && Skip(lower, label_end, " ") == begin) return;
  const size_t first = begin + (is_quoted ? 1 : 0);
  const size_t end = lower.find_first_of(is_quoted ? lower.substr(begin, 1) : " \n&;,)]'\"", first);
  std::fill(hidden.begin() + first, hidden.begin() + std::min(end, lower.size()), true);
}

void MarkUriPasswords(std::string_view text, std::vector<bool>& hidden) {
  for (size_t at = text.find("://"); at != std::string_view::npos; at = text.find("://", at + 1)) {
    const std::string_view near = text.substr(0, at + kMostUserBytes);
    const size_t colon = near.find_first_of(":/ ", at + 3);
    if (colon == std::string_view::npos || text[colon] != ':') continue;
    // Keys of S3 hold slashes, so a slash does not end the password.
    const size_t end = near.find_first_of("@ ,", colon);
    if (end != std::string_view::npos && text[end] == '@')
      std::fill(hidden.begin() + at + 3, hidden.begin() + end, true);
  }
}

}  // namespace

void Secrets::Note(std::string_view key, std::string_view value) {
  const size_t hash = std::hash<std::string_view>()(key);
  if (value.size() < kLeastSecretBytes || plain_keys_.contains(hash)) return;
  const std::string lower = arrow::internal::AsciiToLower(key);
  if (std::ranges::none_of(kLabels,
                           [&](std::string_view label) { return lower.find(label) != lower.npos; })) {
    if (plain_keys_.size() < kMostPlainKeys) plain_keys_.insert(hash);
  } else if (values_.size() < kMostSecrets) {
    values_.emplace(value.substr(0, kMostHiddenBytes / 2));
  }
}

std::string Secrets::Hide(std::string_view text, size_t characters) const {
  text = text.substr(0, kMostHiddenBytes);
  std::vector<bool> hidden(text.size());
  for (const std::string& value : values_) {
    for (size_t at = text.find(value); at != std::string_view::npos; at = text.find(value, at + value.size()))
      std::fill_n(hidden.begin() + at, value.size(), true);
  }
  const std::string lower = arrow::internal::AsciiToLower(text);
  for (const std::string_view label : kLabels) {
    for (size_t at = lower.find(label); at != std::string::npos; at = lower.find(label, at + 1)) {
      if (!hidden[at]) MarkLabelledValue(lower, at + label.size(), hidden);
    }
  }
  MarkUriPasswords(text, hidden);

  std::string shown;
  for (size_t i = 0; i < text.size(); ++i) {
    if (!hidden[i]) shown += text[i];
    if (hidden[i] && (i == 0 || !hidden[i - 1])) shown += "***";
  }
  return Shortened(shown, characters);
}

}  // namespace croupier::report
