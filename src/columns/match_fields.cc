#include "columns/match_fields.h"

#include <arrow/type.h>
#include <arrow/util/string.h>

#include <unordered_map>

namespace croupier {

std::string FoldCase(std::string_view name) { return arrow::internal::AsciiToLower(name); }

std::vector<int> MatchFields(const arrow::FieldVector& wanted, const arrow::FieldVector& offered) {
  std::vector<int> partners(wanted.size(), -1);
  std::vector<bool> taken(offered.size());
  for (const bool exact : {true, false}) {
    const auto key = [&](const arrow::Field& field) { return exact ? field.name() : FoldCase(field.name()); };
    std::unordered_map<std::string, std::vector<int>> free;
    for (int i = static_cast<int>(offered.size()) - 1; i >= 0; --i) {
      if (!taken[i]) free[key(*offered[i])].push_back(i);
    }
    for (size_t i = 0; i < wanted.size() && !free.empty(); ++i) {
      const auto found = partners[i] < 0 ? free.find(key(*wanted[i])) : free.end();
      if (found == free.end() || found->second.empty()) continue;
      partners[i] = found->second.back();
      taken[partners[i]] = true;
      found->second.pop_back();
    }
  }
  return partners;
}

}  // namespace croupier
