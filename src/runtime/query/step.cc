#include "runtime/query/step.h"

#include <fmt/format.h>

#include <set>

#include "base/units.h"

namespace croupier {
namespace {

class TreePrinter {
 public:
  explicit TreePrinter(bool with_rows) : with_rows_(with_rows) {}

  void Print(const Step& step, const std::string& first_prefix, const std::string& prefix) {
    text_ += first_prefix + step.text;
    if (!printed_.insert(&step).second) {
      text_ += " (as above)\n";
      return;
    }
    if (with_rows_ && !step.rows.empty()) {
      int64_t rows = 0;
      for (const std::atomic<int64_t>& count : step.rows) rows += count;
      text_ += fmt::format(" [{}]", FormatCount(rows, "row"));
    }
    text_ += '\n';
    for (const std::string& note : step.notes)
      text_ += fmt::format("{}{} * {}\n", prefix, step.inputs.empty() ? ' ' : ':', note);
    for (const StepPtr& input : step.inputs) {
      const bool is_last = &input == &step.inputs.back();
      Print(*input, prefix + (is_last ? "+- " : ":- "), prefix + (is_last ? "   " : ":  "));
    }
  }

  std::string Take() { return std::move(text_); }

 private:
  const bool with_rows_;
  std::set<const Step*> printed_;
  std::string text_;
};

template <typename Items, typename TextOf>
std::string Listed(const Items& items, std::string_view separator, TextOf text_of) {
  std::string text;
  for (const auto& item : items) {
    if (&item != &items.front()) text += separator;
    text += text_of(item);
  }
  return text;
}

}  // namespace

std::string DescribeSteps(const Step& root, bool with_rows) {
  TreePrinter printer(with_rows);
  printer.Print(root, "", "");
  return printer.Take();
}

std::string ListColumns(const Attributes& columns, std::span<const ColumnId> ids) {
  return Listed(ids, ", ", [&](ColumnId id) { return columns[PositionOf(columns, id)].name; });
}

std::string ListOrder(const Attributes& columns, std::span<const OrderKey> keys) {
  return Listed(keys, ", ", [&](const OrderKey& key) {
    return fmt::format("{} {} NULLS {}", ListColumns(columns, {&key.column, 1}),
                       key.descending ? "DESC" : "ASC", key.nulls_first ? "FIRST" : "LAST");
  });
}

std::string ListExprs(std::span<const ExprPtr> exprs, std::string_view separator) {
  return Listed(exprs, separator, [](const ExprPtr& expr) { return expr->ToString(); });
}

}  // namespace croupier
