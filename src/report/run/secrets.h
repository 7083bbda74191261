// Keeps passwords, tokens and keys out of the text that a report shows.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <unordered_set>

namespace croupier::report {

class Secrets {
 public:
  // Remembers the value, if the property's name says that it is secret.
  void Note(std::string_view key, std::string_view value);

  // The text with *** for each remembered value, for each value that a label such as `password=` precedes,
  // and for the password of a URI. It is then cut at `characters`.
  std::string Hide(std::string_view text, size_t characters) const;

 private:
  std::set<std::string> values_;
  std::unordered_set<size_t> plain_keys_;  // by their hashes; every job repeats its properties
};

// How much of a text to keep for Hide, which must see a whole secret to know it.
inline constexpr size_t kMostHiddenBytes = 32'768;

}  // namespace croupier::report
