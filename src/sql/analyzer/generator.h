// explode and its kin, in a select list, a LATERAL VIEW or FROM.
#pragma once

#include <string>
#include <vector>

#include "sql/analyzer/binder.h"

namespace croupier {

bool IsGenerator(std::string_view lower_case_name);

struct Generator {
  ExprPtr collection;
  ExplodeNode node;
  const Syntax* syntax = nullptr;

  // `call` has the function's name and its kArguments. Without `names` the columns get Spark's.
  static Result<Generator> Bind(Binder& binder, const Syntax& call, const std::vector<std::string>& names);

  Attributes columns() const;
  Result<PlanPtr> Apply(Binder& binder, PlanPtr plan) const;
};

}  // namespace croupier
