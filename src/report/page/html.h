// Markup that can be made only from escaped text, so that no key, query or path can become part of the page.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace croupier::report {

class Html {
 public:
  struct Attribute {
    Attribute(const char* name, std::string_view text);
    Attribute(const char* name, double number);

    std::string markup;
  };
  using Attributes = std::initializer_list<Attribute>;

  Html() = default;
  // Text.
  Html(const std::string& text);
  Html(const char* text) : Html(std::string(text)) {}
  // An element.
  Html(const char* tag, Attributes attributes, const Html& content = {});

  Html& operator+=(const Html& more) {
    markup_ += more.markup_;
    return *this;
  }
  friend Html operator+(Html first, const Html& second) { return std::move(first += second); }

  bool empty() const { return markup_.empty(); }
  const std::string& markup() const { return markup_; }

 private:
  std::string markup_;
};

inline Html Tag(const char* tag, const Html& content) { return {tag, {}, content}; }
inline Html Tag(const char* tag, const char* style_class, const Html& content) {
  return {tag, {{"class", style_class}}, content};
}

}  // namespace croupier::report
