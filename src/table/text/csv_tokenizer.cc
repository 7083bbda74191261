#include "table/text/csv_tokenizer.h"

#include <algorithm>
#include <bit>

#include "columns/engine_types.h"
#include "table/text/special_bytes.h"

namespace croupier {
namespace {

// A spreadsheet may pad some rows with this many more empty cells.
constexpr int kSpareCells = 256;

}  // namespace

// Yields the positions of delimiters, quotes and line ends in order. The last is the window's end.
class CsvTokenizer::SpecialBytes {
 public:
  explicit SpecialBytes(const uint64_t* marks) : marks_(marks), bits_(marks[0]) {}

  size_t Next() {
    while (bits_ == 0) bits_ = marks_[++word_];
    const size_t position = word_ * 64 + std::countr_zero(bits_);
    bits_ &= bits_ - 1;
    return position;
  }

 private:
  const uint64_t* marks_;
  size_t word_ = 0;
  uint64_t bits_;
};

// `at` comes in at the opening quote, and leaves at the delimiter or line end after the cell.
Status CsvTokenizer::ReadQuoted(const TextWindow& window, SpecialBytes& specials, size_t& at, Cell& cell) {
  const char* const text = window.text.data();
  const size_t begin = at + 1;
  bool has_escapes = false;
  for (at = specials.Next();; at = specials.Next()) {
    if (at == window.text.size()) {
      cell = {text + begin, 0, true};
      return window.is_last ? Status::Invalid("a quote is never closed; the file may be cut short")
                            : Status::OK();
    }
    if (text[at] != '"') continue;
    size_t backslashes = 0;
    while (syntax_.backslash_escapes && text[at - 1 - backslashes] == '\\') ++backslashes;
    if (backslashes % 2 == 1) continue;
    if (text[at + 1] != '"') break;
    specials.Next();
    has_escapes = true;
  }
  cell = {text + begin, static_cast<uint32_t>(at - begin), at > begin || !syntax_.quotes_nulls};
  const size_t after = at + 1;
  at = specials.Next();
  if (text[at] == '"' || !TrimSpaces({text + after, at - after}).empty()) {
    return Status::Invalid("text follows the closing quote of ", ShowValue(cell.text()),
                           "; a quote inside a quoted value must be doubled");
  }
  if (has_escapes || (syntax_.backslash_escapes && cell.text().find('\\') != std::string_view::npos)) {
    char* const start = unescaped_.end();
    char* out = start;
    for (const char* in = cell.data, *end = in + cell.size; in < end; ++in) {
      if (*in == '"' || (*in == '\\' && syntax_.backslash_escapes && (in[1] == '"' || in[1] == '\\'))) ++in;
      *out++ = *in;
    }
    unescaped_.Extend(out - start);
    cell = {start, static_cast<uint32_t>(out - start), true};
  }
  return Status::OK();
}

// Whether to keep a row that has another width, or may be empty.
Result<bool> CsvTokenizer::FitRow(std::span<const Cell> cells) {
  const auto width = static_cast<size_t>(syntax_.width);
  if (width > 1 && cells.size() == 1 && !cells[0].quoted && TrimSpaces(cells[0].text()).empty()) return false;
  const auto all_empty = [](std::span<const Cell> some) {
    return std::ranges::all_of(some, [](const Cell& cell) { return cell.size == 0; });
  };
  if (cells.size() < width && all_empty(cells)) return false;
  if (cells.size() < width || !all_empty(cells.subspan(width))) {
    return Status::Invalid(
        "the row has ", FormatCount(std::ssize(cells), "value"), " but the table has ",
        FormatCount(syntax_.width, "column"),
        "; the file may be cut short, lack quotes, or need another --delimiter or --header");
  }
  if (!std::ranges::all_of(cells, &Cell::is_null)) return true;
  if (!syntax_.skip_empty_rows) ++empty_rows_;
  return !syntax_.skip_empty_rows;
}

Status CsvTokenizer::Parse(const TextWindow& window, ParsedRows& parsed) {
  const char* const text = window.text.data();
  const size_t size = window.text.size();
  const char delimiter = syntax_.delimiter;
  const bool skip_space = syntax_.space_after_delimiter;
  const size_t width = syntax_.width;
  const size_t most_cells = (width > 0 ? width : kMaxColumns) + kSpareCells;
  marks_.resize(size / 64 + 1);
  MarkSpecialBytes(text, marks_.size(), delimiter, marks_.data());
  SpecialBytes specials(marks_.data());
  cells_.clear();
  rows_.clear();
  unescaped_.clear();
  unescaped_.reserve(size);  // so that cells in it never move

  for (size_t at = 0; at < window.stop && parsed.rows < window.most_rows; parsed.bytes = at) {
    cells_.reserve(cells_.size() + most_cells);
    Cell* const first = cells_.end();
    Cell* out = first;
    for (size_t begin = at;; begin = at + 1 + (skip_space && text[at + 1] == ' ' ? 1 : 0)) {
      at = specials.Next();
      if (text[at] == '"' && at == begin) {
        SpecialBytes moved = specials;  // a copy, so that the original can stay in registers
        size_t end = at;
        ARROW_RETURN_NOT_OK(ReadQuoted(window, moved, end, *out++));
        specials = moved;
        at = end;
      } else {
        while (text[at] == '"') at = specials.Next();
        *out++ = {text + begin, static_cast<uint32_t>(at - begin), false};
      }
      if (text[at] != delimiter) break;
      if (out == first + most_cells) [[unlikely]] {
        return width > 0 ? Status::Invalid("the row has many more values than the table has columns")
                         : Status::CapacityError("a row is past the limit of ", FormatCount(kMaxColumns),
                                                 " columns");
      }
    }
    if (at + 1 >= size && !window.is_last && (at == size || text[at] == '\r')) break;
    if (text[at] == '\r' && text[at + 1] == '\n') at = specials.Next();
    at = std::min(at + 1, size);

    size_t count = out - first;
    if (width > 0 && (count != width || (first->size == 0 && out[-1].size == 0))) [[unlikely]] {
      ARROW_ASSIGN_OR_RAISE(const bool keep, FitRow({first, count}));
      if (!keep) continue;
      count = width;
    }
    rows_.push_back({static_cast<uint32_t>(parsed.bytes), static_cast<uint32_t>(cells_.size()),
                     static_cast<uint32_t>(count)});
    cells_.Extend(count);
    ++parsed.rows;
  }
  return Status::OK();
}

}  // namespace croupier
