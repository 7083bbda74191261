#include "table/text/csv_sniffer.h"

#include <algorithm>
#include <map>

#include "columns/engine_types.h"
#include "table/text/evidence.h"

namespace croupier {
namespace {

constexpr int64_t kSampleRows = 200;
constexpr size_t kMostTitleRows = 30;

using Cells = std::span<const Cell>;

bool IsBlank(Cells row) { return row.size() == 1 && !row[0].quoted && TrimSpaces(row[0].text()).empty(); }

int64_t CountFilled(Cells row) {
  return std::ranges::count_if(row, [](const Cell& cell) { return !TrimSpaces(cell.text()).empty(); });
}

bool IsTyped(const Evidence& evidence) { return evidence.InferType(false)->id() != arrow::Type::STRING; }

bool IsTyped(const Cell& cell, char delimiter) {
  Evidence evidence;
  evidence.Observe({&cell, 1}, delimiter == ';');
  return IsTyped(evidence);
}

// A file's first rows, cut with one delimiter.
struct Sample {
  Sample(const TextWindow& window, const CsvSyntax& cut_with) : syntax(cut_with), tokenizer(cut_with) {
    status = tokenizer.Parse(window, parsed);
    std::map<size_t, int64_t> counts;
    for (int64_t i = 0; i < tokenizer.num_rows(); ++i) {
      if (IsBlank(tokenizer.row(i))) continue;
      rows.push_back(i);
      ++counts[tokenizer.row(i).size()];
    }
    for (const auto& [size, count] : counts) {
      if (count < regular_rows) continue;
      width = size;
      regular_rows = count;
    }
  }

  Cells row(size_t i) const { return tokenizer.row(rows[i]); }
  int64_t CountTypedCells() const {
    int64_t count = 0;
    for (size_t i = 0; i < rows.size(); ++i) {
      count +=
          std::ranges::count_if(row(i), [&](const Cell& cell) { return IsTyped(cell, syntax.delimiter); });
    }
    return count;
  }

  // A writer that puts even numbers in quotes has no other way to write null than "".
  bool QuotesEverything() const {
    for (size_t i = 0; i < rows.size(); ++i) {
      if (!std::ranges::all_of(row(i), &Cell::quoted)) return false;
    }
    return CountTypedCells() > 0;
  }

  CsvSyntax syntax;
  CsvTokenizer tokenizer;
  ParsedRows parsed;
  Status status;
  std::vector<int64_t> rows;  // those that are not blank
  size_t width = 0;           // the commonest
  int64_t regular_rows = 0;   // of that width
};
using SamplePtr = std::unique_ptr<Sample>;

// Looks at both cuts, because ", " before a quote hides the quote.
SamplePtr TakeSample(const TextWindow& window, CsvSyntax syntax) {
  auto plain = std::make_unique<Sample>(window, syntax);
  const std::string_view text = window.text.substr(0, plain->parsed.bytes);
  if (syntax.delimiter == ' ' || text.find(std::string{syntax.delimiter, ' '}) == std::string_view::npos)
    return plain;
  syntax.space_after_delimiter = true;
  auto spaced = std::make_unique<Sample>(window, syntax);
  bool has_space = text.find(std::string{syntax.delimiter, ' ', '"'}) != std::string_view::npos;
  for (size_t i = 0; i < spaced->rows.size(); ++i) {
    if (spaced->row(i).size() != spaced->width) continue;
    for (const Cell& cell : spaced->row(i).subspan(1)) {
      if (cell.quoted || cell.size == 0) continue;
      if (cell.data[-1] != ' ') return plain;
      has_space = true;
    }
  }
  return has_space && spaced->width > 1 ? std::move(spaced) : std::move(plain);
}

// The first candidate is the one to take if nothing speaks for another.
Result<SamplePtr> ChooseDelimiter(const TextWindow& window, std::string_view candidates,
                                  bool backslash_escapes) {
  std::vector<SamplePtr> samples;
  for (const char delimiter : candidates) {
    if (!samples.empty() && window.text.find(delimiter) == std::string_view::npos) continue;
    samples.push_back(TakeSample(window, {.delimiter = delimiter, .backslash_escapes = backslash_escapes}));
    if (samples.back()->status.IsCapacityError()) return samples.back()->status;
  }
  const auto score = [](const SamplePtr& sample) { return sample->width > 1 ? sample->regular_rows : 0; };
  std::ranges::stable_sort(samples, std::greater(), score);
  if (samples.size() == 1 || score(samples[0]) == 0 || score(samples[0]) > score(samples[1]))
    return std::move(samples[0]);
  const int64_t typed[] = {samples[0]->CountTypedCells(), samples[1]->CountTypedCells()};
  if (typed[0] != typed[1] || typed[0] == 0) return std::move(samples[typed[1] > typed[0] ? 1 : 0]);
  const auto show = [&](int i) {
    return samples[i]->syntax.delimiter == '\t' ? "tab" : ShowValue({&samples[i]->syntax.delimiter, 1});
  };
  return Status::Invalid("its values may be separated by ", show(0), " or by ", show(1),
                         "; say which with --delimiter");
}

HeaderVerdict JudgeHeader(const Sample& sample, size_t first, size_t width) {
  const Cells names = sample.row(first);
  bool tops_typed_column = false;
  bool is_typed = false;
  bool recurs = false;
  for (size_t column = 0; column < width; ++column) {
    const Cell& name = names[column];
    if (TrimSpaces(name.text()).empty()) continue;
    if (IsTyped(name, sample.syntax.delimiter)) {
      is_typed = true;
      continue;
    }
    Evidence below;
    for (size_t i = first + 1; i < sample.rows.size(); ++i) {
      const Cells row = sample.row(i);
      if (row.size() < width || std::ranges::equal(row, names, {}, &Cell::text, &Cell::text)) continue;
      below.Observe({&row[column], 1}, sample.syntax.delimiter == ';');
      recurs |= row[column].text() == name.text();
    }
    tops_typed_column |= IsTyped(below);
  }
  if (tops_typed_column) return is_typed ? HeaderVerdict::kUnclear : HeaderVerdict::kHeader;
  if (is_typed || CountFilled(names) == 0) return HeaderVerdict::kData;
  // An index column in front and padding behind often have no name; others do.
  const bool has_gap =
      width > 2 && CountFilled(names.subspan(1, width - 2)) < static_cast<int64_t>(width) - 2;
  return recurs || has_gap ? HeaderVerdict::kUnclear : HeaderVerdict::kLikelyHeader;
}

// Some programs end each row, but not the header, with a delimiter.
size_t WidthFrom(const Sample& sample, size_t first) {
  if (sample.row(first).size() + 1 != sample.width) return sample.width;
  for (size_t i = first + 1; i < sample.rows.size(); ++i) {
    if (sample.row(i).size() == sample.width && sample.row(i).back().size > 0) return sample.width;
  }
  return sample.width - 1;
}

// The first row of the table proper. A title is taken as one only if column names follow it.
Result<size_t> SkipTitle(const Sample& sample, const TextOptions& options) {
  const auto is_regular = [&](size_t i) {
    return sample.row(i).size() == WidthFrom(sample, i) && sample.row(i).size() > 1;
  };
  const size_t limit = std::min(sample.rows.size(), kMostTitleRows);
  if (sample.width == 1 || options.has_header == false || sample.row(0).size() > sample.width + 1) return 0;
  // A spreadsheet pads its title lines to the table's width.
  for (size_t i = 0; i < limit; ++i) {
    if (!is_regular(i) || CountFilled(sample.row(i)) * 2 <= std::ssize(sample.row(i))) continue;
    if (i == 0) return 0;
    const HeaderVerdict verdict = JudgeHeader(sample, i, WidthFrom(sample, i));
    const bool stands_apart = !is_regular(i - 1) && sample.rows[i] > sample.rows[i - 1] + 1;
    if (verdict == HeaderVerdict::kHeader || (verdict == HeaderVerdict::kLikelyHeader && stands_apart))
      return i;
    break;
  }
  if (is_regular(0) || sample.row(0).size() > sample.width || options.has_header) return 0;
  return Status::Invalid("its first row has ", FormatCount(std::ssize(sample.row(0)), "value"),
                         " but others have ", sample.width,
                         "; if it is a title, give the line of the column names, as in --header 3, or "
                         "else check --delimiter");
}

// Moves the window past a line, and returns it.
std::string_view TakeLine(TextWindow& window) {
  const std::string_view line = window.text.substr(0, window.text.find_first_of("\r\n"));
  window.text.remove_prefix(line.size());
  window.text.remove_prefix(window.text.starts_with("\r\n") ? 2 : std::min<size_t>(window.text.size(), 1));
  window.stop = window.text.size();
  return line;
}

// Empty if the window does not yet hold enough rows.
Result<std::optional<CsvStart>> SniffWindow(TextWindow window, const TableFile& file,
                                            const TextOptions& options, bool backslash_escapes) {
  const char* const origin = window.text.data();
  std::string candidates = file.format == Format::kTsv ? "\t,;|" : ",\t;|\x01";
  if (TextWindow rest = window; window.text.starts_with("sep=") && TakeLine(rest).size() == 5) {
    candidates = window.text.substr(4, 1);  // Excel's own hint
    if (options.header_line == 0) window = rest;
  }
  for (int line = 1; line < options.header_line; ++line) TakeLine(window);
  if (options.delimiter) candidates = {*options.delimiter};
  window.most_rows = kSampleRows;
  ARROW_ASSIGN_OR_RAISE(SamplePtr sample, ChooseDelimiter(window, candidates, backslash_escapes));
  if (!sample->rows.empty() && sample->row(0).size() == 1 && !SkipTitle(*sample, options).ok()) {
    // What looked like a title may be the name of a single column, whose values hold that delimiter.
    SamplePtr plain =
        TakeSample(window, {.delimiter = candidates[0], .backslash_escapes = backslash_escapes});
    if (plain->width == 1) sample = std::move(plain);
  }
  if (sample->rows.size() < 2 && sample->status.ok() && !window.is_last &&
      sample->parsed.rows < kSampleRows) {
    return std::nullopt;
  }
  CsvStart start{.syntax = sample->syntax};
  if (sample->rows.empty()) {
    ARROW_RETURN_NOT_OK(sample->status);
    if (sample->parsed.bytes == window.text.size()) return start;
    return Status::Invalid("it begins with ", kSampleRows,
                           " blank lines; give the line of the column names with --header");
  }
  ARROW_ASSIGN_OR_RAISE(const size_t first,
                        options.header_line > 0 ? Result<size_t>(0) : SkipTitle(*sample, options));
  const Cells row = sample->row(first);
  if (std::ssize(row) > kMaxColumns) {
    return Status::CapacityError("a row is past the limit of ", FormatCount(kMaxColumns), " columns");
  }
  start.syntax.width = static_cast<int>(row.size());
  start.syntax.skip_empty_rows = options.skip_empty_rows;
  start.syntax.quotes_nulls = sample->QuotesEverything();
  start.title_lines = static_cast<int>(first);
  for (const Cell& cell : row)
    start.first_row.emplace_back(cell.quoted ? cell.text() : TrimSpaces(cell.text()));
  const auto offset_of = [&](int64_t i) -> int64_t {
    return window.text.data() - origin +
           (i < sample->parsed.rows ? sample->tokenizer.offset_of(i) : sample->parsed.bytes);
  };
  start.first_row_offset = offset_of(first == 0 ? 0 : sample->rows[first]);
  start.second_row_offset = offset_of(sample->rows[first] + 1);
  start.verdict = JudgeHeader(*sample, first, row.size());
  return start;
}

}  // namespace

Result<CsvStart> SniffCsv(const TableFile& file, const TextOptions& options, bool backslash_escapes) {
  ARROW_ASSIGN_OR_RAISE(const auto input, TextInput::OpenAtStart(file, options.encoding));
  while (true) {
    ARROW_ASSIGN_OR_RAISE(const TextWindow window, input->Peek());
    ARROW_ASSIGN_OR_RAISE(std::optional<CsvStart> start,
                          SniffWindow(window, file, options, backslash_escapes));
    if (!start) continue;
    if (start->verdict != HeaderVerdict::kData)
      ARROW_RETURN_NOT_OK(CheckUtf8(window.text.substr(0, start->second_row_offset)));
    start->coding = input->coding();
    start->first_row_offset += input->offset();
    start->second_row_offset += input->offset();
    return std::move(*start);
  }
}

}  // namespace croupier
