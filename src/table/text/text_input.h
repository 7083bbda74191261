// Feeds a text file to a parser, a window at a time, whatever its codec and encoding.
#pragma once

#include <arrow/io/type_fwd.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/pool_array.h"
#include "table/read/table.h"

namespace croupier {

inline constexpr int64_t kMaxRowBytes = 64 * kMiB;
inline constexpr int64_t kEndOfFile = INT64_MAX;

// How a file's bytes become UTF-8. Offsets count bytes of that text.
struct TextCoding {
  arrow::Compression::type codec = arrow::Compression::UNCOMPRESSED;
  std::string encoding;  // as iconv names it; empty for UTF-8

  bool can_seek() const { return codec == arrow::Compression::UNCOMPRESSED && encoding.empty(); }
};

// The failure says to pass --encoding.
Status CheckUtf8(std::string_view text);

struct TextWindow {
  // Begins with a row. A line feed follows it, and then kSlackBytes that may be read.
  std::string_view text;
  bool is_last = false;  // if not, the last row may be incomplete and must be left
  size_t stop = 0;       // rows that begin here or later must be left too
  int64_t most_rows = INT64_MAX;
};

struct ParsedRows {
  size_t bytes = 0;  // up to the first row that was left; after a failure, up to the fault
  int64_t rows = 0;
};

class RowParser {
 public:
  virtual ~RowParser() = default;
  virtual Status Parse(const TextWindow& window, ParsedRows& parsed) = 0;
  // No more windows will come, so their working memory can go.
  virtual void ReleaseWindow() {}
};

// Used by one thread.
class TextInput {
 public:
  // An empty `encoding` means UTF-8, or UTF-16 if the byte-order mark says so. Starts after any such mark.
  static Result<std::unique_ptr<TextInput>> OpenAtStart(const TableFile& file, const std::string& encoding);
  // For the rows that begin in [begin, stop).
  static Result<std::unique_ptr<TextInput>> Open(const TableFile& file, const TextCoding& coding,
                                                 int64_t begin, int64_t stop);
  TextInput(const TableFile& file, TextCoding coding, int64_t offset, int64_t stop);
  ~TextInput();

  const TextCoding& coding() const { return coding_; }
  int64_t offset() const { return offset_; }
  bool done() const { return offset_ >= stop_ || (at_end_ && taken_ == buffer_.size()); }
  void set_row_limit(int64_t bytes) { row_limit_ = bytes; }

  // What lies ahead, which stays there. Each further call gives twice as much, up to the row limit.
  Result<TextWindow> Peek();
  // Moves past the next line feed, or to the stop.
  Status SkipLine();

  // Passes the parser one window and returns how many rows it took. `check_encoding` refuses text that is
  // not UTF-8. After a failure, offset() is that of the fault.
  Result<int64_t> Feed(RowParser& parser, int64_t most_rows, bool check_encoding);
  // Puts the line of offset() into a parser's failure. It reads the file up to there.
  Status WithLine(const Status& failure) const;

 private:
  Status Connect(const std::shared_ptr<arrow::io::RandomAccessFile>& file);
  Status Refill();
  TextWindow Window() const;
  void Take(size_t bytes);

  const TableFile& file_;
  const TextCoding coding_;
  int64_t offset_;
  const int64_t stop_;
  int64_t row_limit_ = kMaxRowBytes;
  std::unique_ptr<arrow::util::Codec> codec_;
  std::shared_ptr<arrow::io::InputStream> stream_;
  PoolArray<char> buffer_{0};
  size_t taken_ = 0;
  bool at_end_ = false;
  bool needs_more_ = true;
};

}  // namespace croupier
