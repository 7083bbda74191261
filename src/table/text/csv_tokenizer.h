// Cuts CSV text into cells.
#pragma once

#include <cstdint>
#include <span>

#include "base/pool_array.h"
#include "table/text/cell.h"
#include "table/text/text_input.h"

namespace croupier {

struct CsvSyntax {
  char delimiter = ',';
  bool space_after_delimiter = false;
  bool backslash_escapes = false;  // \" inside quotes, as Spark writes it, besides ""
  bool quotes_nulls = false;       // "" is null, because every value has quotes
  // The cells of each row; further ones must be empty. With 0, rows have any number and none is left out.
  int width = 0;
  bool skip_empty_rows = false;  // those of delimiters only; blank lines are skipped unless the width is 1
};

// Lines end with LF, CRLF or CR. A quote counts only at the start of a cell. Used by one thread.
class CsvTokenizer final : public RowParser {
 public:
  explicit CsvTokenizer(const CsvSyntax& syntax) : syntax_(syntax) {}

  // After a failure, the rows before the fault are still there.
  Status Parse(const TextWindow& window, ParsedRows& parsed) override;

  // These describe the last window, and borrow from it.
  int64_t num_rows() const { return static_cast<int64_t>(rows_.size()); }
  size_t offset_of(int64_t row) const { return rows_[row].offset; }
  std::span<const Cell> row(int64_t row) const {
    return {&cells_[rows_[row].first_cell], rows_[row].num_cells};
  }
  // REQUIRES: the syntax has a width
  CellColumn column(int index) const { return {cells_.data() + index, num_rows(), syntax_.width}; }

  // Rows kept that hold no value, in all windows.
  int64_t empty_rows() const { return empty_rows_; }

 private:
  struct Row {
    uint32_t offset;
    uint32_t first_cell;
    uint32_t num_cells;
  };
  class SpecialBytes;

  Status ReadQuoted(const TextWindow& window, SpecialBytes& specials, size_t& at, Cell& cell);
  Result<bool> FitRow(std::span<const Cell> cells);

  const CsvSyntax syntax_;
  PoolArray<uint64_t> marks_;
  PoolArray<Cell> cells_{0};
  PoolArray<Row> rows_;
  PoolArray<char> unescaped_;
  int64_t empty_rows_ = 0;
};

}  // namespace croupier
