// Which types Spark 4 converts to which, in ANSI mode.
#pragma once

#include <span>

#include "base/status.h"
#include "columns/batch.h"
#include "columns/spark_types.h"

namespace croupier {

// The type of a UNION's column, of CASE's branches and of IN's items. Join keys need nothing: Call("=")
// casts both sides to one type.
Result<TypePtr> CommonType(std::span<const TypePtr> types);
Result<TypePtr> CommonType(const TypePtr& a, const TypePtr& b);

// Whether CAST, a function's argument, and INSERT accept the pair.
bool CanCast(const TypePtr& from, const TypePtr& to);
bool CanCastImplicitly(const TypePtr& from, const TypePtr& to);
bool CanAssign(const TypePtr& from, const TypePtr& to);

// Whether the cast never fails, keeps order and keeps different values different, as INT to BIGINT does.
bool IsLosslessCast(const TypePtr& from, const TypePtr& to);

}  // namespace croupier
