// What CSV and JSON share: a first pass that sees every value, and reading the runs of rows that it found.
//
// The pass cuts a large file into chunks for threads. Each guesses that a row begins at its first line. The
// guess counts only if the chunk before ended exactly there, and otherwise the chunk is read again, so a line
// break inside quotes never splits a row.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "table/read/file_reader.h"
#include "table/text/text_input.h"

namespace croupier {

struct TextFile {
  const TableFile* file = nullptr;
  TextCoding coding;
  int64_t begin = 0;  // of its rows
  bool can_split = true;

  // What the first pass finds. FileSegment::index counts runs, and run i is the text [bounds[i], bounds[i +
  // 1]).
  std::vector<FileSegment> segments;
  std::vector<int64_t> bounds;
};

// `observe(file)` makes a parser for a chunk, on any thread. `keep(file, parser)` receives, on the calling
// thread and in file order, those that read real rows. Errors name the file and the line.
Status FindRuns(Job& job, std::span<TextFile> files,
                const std::function<std::unique_ptr<RowParser>(int64_t)>& observe,
                const std::function<Status(int64_t, RowParser&)>& keep);

// Makes columns of the rows that it parses.
class RowConverter : public RowParser {
 public:
  // The columns of the rows since the last call.
  virtual std::vector<Column> Finish() = 0;
};
using ConverterFactory = std::function<Result<std::unique_ptr<RowConverter>>(const std::vector<int>& columns,
                                                                             const std::string& time_zone)>;

FileSurvey MakeTextSurvey(TextFile file, SchemaPtr schema, ConverterFactory convert);

}  // namespace croupier
