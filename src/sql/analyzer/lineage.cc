#include "sql/analyzer/lineage.h"

#include <fmt/core.h>

#include <charconv>

namespace croupier {
namespace {

constexpr std::string_view kPrefix = "DataFrame";

}  // namespace

std::string ColumnMark::ToQualifier() const {
  return fmt::format("{}#{}#{}#{}", kPrefix, step, origin_step, origin_position);
}

std::optional<ColumnMark> ColumnMark::FromQualifier(std::string_view qualifier) {
  if (!qualifier.starts_with(kPrefix)) return std::nullopt;
  ColumnMark mark;
  const char* next = qualifier.begin() + kPrefix.size();
  for (int64_t* number : {&mark.step, &mark.origin_step, &mark.origin_position}) {
    if (next == qualifier.end() || *next != '#') return std::nullopt;
    next = std::from_chars(next + 1, qualifier.end(), *number).ptr;
  }
  return next == qualifier.end() ? std::optional(mark) : std::nullopt;
}

Lineage::Match Lineage::MatchFor(const ColumnMark& wanted) const {
  bool is_joined = true;
  for (const Lineage* link = this; link != nullptr; link = link->previous.get()) {
    if (link->mark.step == wanted.step) return is_joined ? Match::kDirect : Match::kDescends;
    is_joined = link->through_join;
  }
  return Match::kRelated;
}

}  // namespace croupier
