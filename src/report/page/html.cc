#include "report/page/html.h"

#include <fmt/core.h>

namespace croupier::report {
namespace {

std::string Escaped(std::string_view text) {
  std::string escaped;
  for (const char character : text) {
    switch (character) {
      case '&':
        escaped += "&amp;";
        break;
      case '<':
        escaped += "&lt;";
        break;
      case '>':
        escaped += "&gt;";
        break;
      case '"':
        escaped += "&quot;";
        break;
      case '\0':
        escaped += "&#xfffd;";
        break;
      default:
        escaped += character;
    }
  }
  return escaped;
}

}  // namespace

Html::Attribute::Attribute(const char* name, std::string_view text)
    : markup(fmt::format(" {}=\"{}\"", name, Escaped(text))) {}

Html::Attribute::Attribute(const char* name, double number)
    : markup(fmt::format(" {}=\"{:.1f}\"", name, number)) {}

Html::Html(const std::string& text) : markup_(Escaped(text)) {}

Html::Html(const char* tag, Attributes attributes, const Html& content) : markup_(fmt::format("<{}", tag)) {
  for (const Attribute& attribute : attributes) markup_ += attribute.markup;
  markup_ += fmt::format(">{}</{}>", content.markup_, tag);
}

}  // namespace croupier::report
