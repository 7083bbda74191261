// A scalar expression over the columns of a batch: immutable, typed, with every implicit cast written out.
// Threads may share one. Build them with calls.h and literals.h, and run them with evaluator.h.
//
// Everything but a column or a literal is a call, so one loop over args() walks any tree. The calls that a
// planner looks for are named
//   "and" "or" (two arguments)   "not"   "=" "!=" "<" "<=" ">" ">=" "<=>" (both sides have one type)
//   "isnull" "isnotnull"   "in" (value, item...)   "like" (value, pattern[, escape])   "coalesce"
//   "case" (when, then, ..., else)   "cast" "try_cast" (one argument, to type())
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "columns/batch.h"

namespace croupier {

class Expr;
using ExprPtr = std::shared_ptr<const Expr>;
struct Function;

class Expr {
 public:
  enum class Kind { kColumn, kLiteral, kCall };

  // `index` is any number that the caller gives meaning to, until evaluation takes it for a position in
  // the batch. `name` is only printed.
  static ExprPtr ColumnRef(int index, TypePtr type, bool nullable = true, std::string name = "");
  static ExprPtr ColumnRef(const arrow::Schema& schema, int index);
  // REQUIRES: `value` has one row.
  static ExprPtr Literal(const Column& value);
  // Checks and coerces nothing: see calls.h.
  static ExprPtr BoundCall(const Function& function, std::vector<ExprPtr> args, TypePtr type);

  Kind kind() const { return kind_; }
  bool is_column() const { return kind_ == Kind::kColumn; }
  bool is_literal() const { return kind_ == Kind::kLiteral; }
  bool is_call() const { return kind_ == Kind::kCall; }
  bool is_call(std::string_view name) const { return is_call() && name_ == name; }

  const TypePtr& type() const { return type_; }
  // False only if no row can be null.
  bool nullable() const { return nullable_; }
  // False if the value depends on more than the row: rand(), spark_partition_id().
  bool deterministic() const { return deterministic_; }
  // Deterministic and free of columns.
  bool constant() const { return constant_; }
  // Whether some row could raise an error, so that it is unsafe to run on rows that a query filters out.
  bool may_fail() const { return may_fail_; }
  // The longest path down to a leaf, in calls.
  int depth() const { return depth_; }
  // The number of nodes, counting a shared one each time it is reached.
  int64_t size() const { return size_; }

  const std::string& name() const { return name_; }  // of a column or a function
  int column() const { return column_; }
  const Column& value() const { return value_; }  // of a literal: one row, not encoded
  const Function& function() const { return *function_; }
  const std::vector<ExprPtr>& args() const { return args_; }

  // The same call of other arguments. REQUIRES: they have the types of the present ones.
  ExprPtr WithArgs(std::vector<ExprPtr> args) const;

  // Structural. The names and nullability of columns do not count.
  bool Equals(const Expr& other) const;
  size_t hash() const { return hash_; }

  // As SQL, for plans and messages: "((price * 2) > CAST(n AS DOUBLE))".
  std::string ToString() const;

 private:
  Expr(Kind kind, TypePtr type) : kind_(kind), type_(std::move(type)) {}

  Kind kind_;
  TypePtr type_;
  bool nullable_ = true;
  bool deterministic_ = true;
  bool constant_ = false;
  bool may_fail_ = false;
  int depth_ = 0;
  int column_ = -1;
  int64_t size_ = 1;
  size_t hash_ = 0;
  std::string name_;
  Column value_;
  const Function* function_ = nullptr;
  std::vector<ExprPtr> args_;
};

// For hash containers keyed by structure.
struct ExprHash {
  size_t operator()(const ExprPtr& expr) const { return expr->hash(); }
};
struct ExprEqual {
  bool operator()(const ExprPtr& a, const ExprPtr& b) const { return a->Equals(*b); }
};

// Top down. Where `replace` returns an expression, that takes the node's place and is not visited; where it
// returns null, the node's arguments are. REQUIRES: a replacement has the type of what it replaces.
ExprPtr Rewrite(const ExprPtr& expr, const std::function<ExprPtr(const ExprPtr&)>& replace);

// Column i becomes column new_index(i).
ExprPtr RemapColumns(const ExprPtr& expr, const std::function<int(int)>& new_index);

// Ascending, each once.
std::vector<int> ReferencedColumns(const ExprPtr& expr);
std::vector<int> ReferencedColumns(std::span<const ExprPtr> exprs);

// The operands of nested "and" calls, left to right; and likewise of "or".
std::vector<ExprPtr> Conjuncts(const ExprPtr& predicate);
std::vector<ExprPtr> Disjuncts(const ExprPtr& predicate);

}  // namespace croupier
