#include "cli/print_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "cli/progress_bar.h"
#include "columns/spark_text.h"
#include "columns/spark_types.h"
#include "table/formats/text_lines.h"

namespace croupier {
namespace {

using Cells = std::vector<std::string>;

Status Write(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size()) return Status::OK();
  return Status::IOError("cannot write to standard output");
}

Status VisitBatches(Job& job, const SplitSource& rows, const std::function<Status(Batch)>& visit) {
  for (int64_t split = 0; split < rows.num_splits(); ++split) {
    TaskContext task{job, split};
    ARROW_ASSIGN_OR_RAISE(const StreamPtr stream, rows.Open(split, task));
    ARROW_RETURN_NOT_OK(ForEachBatch(*stream, [&](Batch batch) {
      ARROW_RETURN_NOT_OK(job.CheckCancelled());
      return visit(std::move(batch));
    }));
  }
  return Status::OK();
}

// Calls `visit` with the cells of each row, as Spark's show() spells them.
Status VisitCells(Job& job, const SplitSource& rows, const std::function<Status(const Cells&)>& visit) {
  return VisitBatches(job, rows, [&](Batch batch) -> Status {
    for (Column& column : batch.columns) {
      ARROW_ASSIGN_OR_RAISE(column, ToSparkText(column, job.settings().time_zone));
    }
    Cells cells(batch.columns.size());
    for (int64_t row = 0; row < batch.num_rows; ++row) {
      for (size_t i = 0; i < cells.size(); ++i) {
        const arrow::ArrayData& text = *batch.columns[i];
        cells[i] = Validity(text)[row] ? Printable(ByteValues(text)[row]) : "NULL";
      }
      ARROW_RETURN_NOT_OK(visit(cells));
    }
    return Status::OK();
  });
}

size_t Width(const std::string& text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

// The rows are read twice, first for the widths.
Status PrintTable(Job& job, const SplitSource& rows) {
  // A longer value is shown whole, but does not make every row as long.
  constexpr size_t kWidestColumn = 200;
  Cells names;
  for (const std::string& name : rows.schema()->field_names()) names.push_back(Printable(name));
  std::vector<size_t> widths(names.size());
  const auto widen = [&](const Cells& cells) {
    for (size_t i = 0; i < cells.size(); ++i)
      widths[i] = std::clamp(Width(cells[i]), widths[i], kWidestColumn);
    return Status::OK();
  };
  ARROW_RETURN_NOT_OK(widen(names));
  ARROW_RETURN_NOT_OK(VisitCells(job, rows, widen));

  std::string rule = "+";
  for (const size_t width : widths) rule += std::string(width + 2, '-') + "+";
  rule += '\n';
  const auto print = [&](const Cells& cells) {
    std::string line = "|";
    for (size_t i = 0; i < cells.size(); ++i) {
      const std::string padding(widths[i] - std::min(widths[i], Width(cells[i])), ' ');
      const bool is_number = IsNumeric(*rows.schema()->field(static_cast<int>(i))->type());
      line += fmt::format(" {} |", is_number ? padding + cells[i] : cells[i] + padding);
    }
    return Write(line + "\n");
  };
  ARROW_RETURN_NOT_OK(Write(rule));
  ARROW_RETURN_NOT_OK(print(names));
  ARROW_RETURN_NOT_OK(Write(rule));
  ARROW_RETURN_NOT_OK(VisitCells(job, rows, print));
  return Write(rule);
}

Status PrintLines(Job& job, const SplitSource& rows, Format format) {
  const bool is_json = format == Format::kJson;
  const char delimiter = format == Format::kTsv ? '\t' : ',';
  // What the format has no spelling for, such as an array in CSV, is shown as Spark casts it to a string.
  arrow::FieldVector fields = rows.schema()->fields();
  std::vector<size_t> as_text;
  for (size_t i = 0; i < fields.size(); ++i) {
    if ((is_json ? CheckJsonColumns : CheckCsvColumns)(arrow::Schema({fields[i]})).ok()) continue;
    fields[i] = fields[i]->WithType(arrow::utf8());
    as_text.push_back(i);
  }
  const arrow::Schema schema(std::move(fields));
  PoolArray<char> text;
  if (!is_json) {
    ARROW_RETURN_NOT_OK(AppendCsvHeader(schema, delimiter, text));
    ARROW_RETURN_NOT_OK(Write({text.data(), text.size()}));
  }
  return VisitBatches(job, rows, [&](Batch batch) -> Status {
    for (const size_t i : as_text) {
      ARROW_ASSIGN_OR_RAISE(batch.columns[i], ToSparkText(batch.columns[i], job.settings().time_zone));
    }
    text.clear();
    ARROW_RETURN_NOT_OK(is_json ? AppendJsonLines(schema, batch, text)
                                : AppendCsvLines(batch, delimiter, text));
    return Write({text.data(), text.size()});
  });
}

}  // namespace

Status PrintRows(Job& job, const SplitSource& rows, std::optional<Format> format) {
  return format ? PrintLines(job, rows, *format) : PrintTable(job, rows);
}

}  // namespace croupier
