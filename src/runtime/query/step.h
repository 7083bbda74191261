// The physical plan as EXPLAIN shows it. It holds no data.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "plan/logical_plan.h"

namespace croupier {

struct Step;
using StepPtr = std::shared_ptr<Step>;

struct Step {
  std::string text;
  std::vector<StepPtr> inputs;
  std::vector<std::string> notes;
  // For each split. A split that is read twice, as for a sample, counts once.
  std::vector<std::atomic<int64_t>> rows;
};

// An indented tree. `with_rows` adds what each step gave.
std::string DescribeSteps(const Step& root, bool with_rows);

// "a, b", "a ASC NULLS FIRST" and "(a > 1) AND b"
std::string ListColumns(const Attributes& columns, std::span<const ColumnId> ids);
std::string ListOrder(const Attributes& columns, std::span<const OrderKey> keys);
std::string ListExprs(std::span<const ExprPtr> exprs, std::string_view separator);

}  // namespace croupier
