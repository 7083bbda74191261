// Taking nested columns apart, and putting columns together from parts of others.
#pragma once

#include <span>
#include <vector>

#include "expression/kernels/kernel.h"
#include "expression/kernels/row_kernel.h"

namespace croupier {

// Field `index` of a struct column, null wherever the struct is.
Column FieldOf(const Column& structs, int index);
Column MakeStructs(const TypePtr& type, int64_t rows, BufferPtr validity, std::vector<Column> fields);

// A list or map column, or a constant one, as ranges of its items.
class Lists {
 public:
  explicit Lists(const arrow::ArrayData& column);

  // Only those from the first row's to the last's. Null rows may have items too.
  const Column& items() const { return items_; }
  uint32_t begin(int64_t row) const { return offsets_[mask_(row)] - offsets_[0]; }
  uint32_t end(int64_t row) const { return offsets_[mask_(row) + 1] - offsets_[0]; }
  int64_t size(int64_t row) const { return end(row) - begin(row); }

 private:
  const int32_t* offsets_;
  RowMask mask_;
  Column items_;
};

// Makes a list or map column whose items are picked from another column. For each row without null
// arguments, `pick` appends the numbers of that row's items.
using PickItems = std::function<Fault(int64_t row, PoolArray<uint32_t>& picked)>;
Result<Column> BuildLists(const KernelCall& call, const Column& items, const PickItems& pick);

// The same lists, without an offset and without items outside them or under nulls.
Result<Column> CompactLists(const Column& lists);
// The same ranges over other items. REQUIRES: `items` is as long as the column's child.
Column WithItems(const Column& lists, const TypePtr& type, Column items);

// The rows of all the columns, one after another, and where each column begins.
struct Stacked {
  explicit Stacked(std::span<const Column> parts);

  Column values;
  std::vector<uint32_t> first;
};

// Some rows of a result. `values` has one value for each of them, for each row of the result, or for all.
struct RowValues {
  PoolArray<uint32_t> rows;
  Column values;
};
// Rows that no piece covers are null, and of several pieces the last counts. The result may be encoded.
Column Assemble(const TypePtr& type, int64_t rows, std::span<const RowValues> pieces);

// Byte strings that compare as the column's values do in Spark. Null rows get any string.
Column ComparableBytes(const Column& column);

}  // namespace croupier
