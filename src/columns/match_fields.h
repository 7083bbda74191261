// Pairs the fields of two schemas or structs by name, as Spark does by default.
#pragma once

#include <arrow/type_fwd.h>

#include <string>
#include <string_view>
#include <vector>

namespace croupier {

// The form in which names that differ only in case are equal.
std::string FoldCase(std::string_view name);

// For each wanted field, the index of its partner in `offered`, or -1. Exact matches are made first, then
// those that ignore case. No field has two partners, and repeated names pair up in order.
std::vector<int> MatchFields(const arrow::FieldVector& wanted, const arrow::FieldVector& offered);

}  // namespace croupier
