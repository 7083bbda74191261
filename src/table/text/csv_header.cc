#include "table/text/csv_header.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <set>

#include "columns/match_fields.h"

namespace croupier {
namespace {

using Names = std::vector<std::string>;

// As Spark does: _c2 for no name, and the position after a repeated one.
CsvNames NamesFromHeader(const Names& header) {
  std::map<std::string, int> uses;
  for (const std::string& name : header) ++uses[FoldCase(name)];
  CsvNames result;
  for (size_t i = 0; i < header.size(); ++i) {
    std::string name = header[i];
    if (name.empty() || uses[FoldCase(name)] > 1) {
      name = (name.empty() ? "_c" : name) + std::to_string(i);
      while (!uses.try_emplace(FoldCase(name), 1).second) name += '_';
    }
    result.names.push_back(std::move(name));
    if (!header[i].empty()) result.num_named = static_cast<int>(i) + 1;
  }
  if (result.num_named == 0) result.num_named = static_cast<int>(header.size());
  return result;
}

int64_t CountShared(const Names& a, const Names& b) {
  std::set<std::string> known;
  for (const std::string& name : a) known.insert(FoldCase(name));
  return std::ranges::count_if(
      b, [&](const std::string& name) { return !name.empty() && known.contains(FoldCase(name)); });
}

// What all files say about each other's first rows.
class HeaderJudge {
 public:
  HeaderJudge(const TextOptions& options, std::span<const CsvStart> starts,
              std::span<const Names* const> first_rows)
      : options_(options), declared_(options.schema ? options.schema->field_names() : Names()) {
    for (size_t i = 0; i < declared_.size(); ++i) declared_positions_[FoldCase(declared_[i])] = i;
    std::map<size_t, const Names*> likely;
    for (size_t i = 0; i < starts.size(); ++i) {
      const Names& row = *first_rows[i];
      if (row.empty()) continue;
      Width& width = widths_[row.size()];
      ++width.files;
      ++uses_[&row];
      if (starts[i].verdict == HeaderVerdict::kData) width.some_lack_header = true;
      if (starts[i].verdict == HeaderVerdict::kHeader && width.header == nullptr) width.header = &row;
      if (starts[i].verdict != HeaderVerdict::kLikelyHeader) continue;
      const Names* const first = likely.try_emplace(row.size(), &row).first->second;
      if (first != &row && CountShared(*first, row) == 0) width.first_rows_differ = true;
    }
  }

  // kLikelyHeader is left only where nothing else tells.
  HeaderVerdict Judge(HeaderVerdict own, const Names& row) const {
    if (options_.has_header) return *options_.has_header ? HeaderVerdict::kHeader : HeaderVerdict::kData;
    if (own == HeaderVerdict::kHeader) return own;
    const Width& width = widths_.at(row.size());
    if (!declared_.empty() && CountShared(row, declared_) == std::ssize(declared_))
      return HeaderVerdict::kHeader;
    if (width.header != nullptr && CountShared(*width.header, row) * 2 >= std::ssize(row))
      return HeaderVerdict::kHeader;
    if (own == HeaderVerdict::kData || (width.some_lack_header && width.header == nullptr))
      return HeaderVerdict::kData;
    if (declared_.size() == row.size() && CountShared(row, declared_) == 0) return HeaderVerdict::kData;
    if (width.files > 1 && uses_.at(&row) == width.files) return HeaderVerdict::kHeader;
    return width.first_rows_differ || width.some_lack_header ? HeaderVerdict::kUnclear : own;
  }

  // `header` is null for a file without one. Gives null if the columns have no names.
  const Names* NamesFor(const Names* header, size_t width) const {
    if (header == nullptr && !options_.has_header) header = widths_.at(width).header;  // as after split(1)
    if (declared_.size() != width) return header;
    // By position, unless that would give a column the name that the header gives another.
    for (size_t i = 0; header != nullptr && i < width; ++i) {
      const auto found = declared_positions_.find(FoldCase((*header)[i]));
      if (found != declared_positions_.end() && found->second != i) return header;
    }
    return header != nullptr && CountShared(*header, declared_) == std::ssize(declared_) ? header
                                                                                         : &declared_;
  }

 private:
  struct Width {
    const Names* header = nullptr;
    int64_t files = 0;
    bool some_lack_header = false;
    bool first_rows_differ = false;
  };

  const TextOptions& options_;
  const Names declared_;
  std::map<std::string, size_t> declared_positions_;
  std::map<size_t, Width> widths_;
  std::map<const Names*, int64_t> uses_;  // as a first row
};

}  // namespace

Result<std::vector<CsvLayout>> FindCsvLayouts(Job& job, std::span<const TableFile* const> files,
                                              const TextOptions& options, bool backslash_escapes,
                                              std::vector<std::string>& notices) {
  std::vector<CsvStart> starts(files.size());
  std::vector<const Names*> first_rows(files.size());
  std::set<Names> distinct_rows;  // so that many files with one header keep one copy
  std::mutex mutex;
  ARROW_RETURN_NOT_OK(job.ParallelFor(std::ssize(files), [&](int64_t i) -> Status {
    ARROW_ASSIGN_OR_RAISE(starts[i],
                          About(files[i]->name(), SniffCsv(*files[i], options, backslash_escapes)));
    Names row = std::move(starts[i].first_row);
    if (starts[i].verdict == HeaderVerdict::kData && options.has_header == false) row = Names(row.size());
    const std::scoped_lock lock(mutex);
    first_rows[i] = &*distinct_rows.insert(std::move(row)).first;
    return Status::OK();
  }));

  const HeaderJudge judge(options, starts, first_rows);
  std::map<std::pair<const Names*, size_t>, std::shared_ptr<const CsvNames>> known_names;
  std::set<std::string> said;
  std::vector<CsvLayout> layouts;
  for (size_t i = 0; i < files.size(); ++i) {
    const auto notice = [&](const std::string& text) {
      if (said.insert(text).second) notices.push_back(files[i]->name() + ": " + text);
    };
    const CsvStart& start = starts[i];
    const Names& row = *first_rows[i];
    CsvLayout& layout = layouts.emplace_back(CsvLayout{start.coding, start.syntax, start.first_row_offset});
    if (row.empty()) continue;
    const HeaderVerdict verdict = judge.Judge(start.verdict, row);
    if (verdict == HeaderVerdict::kUnclear) {
      return Status::Invalid(
          files[i]->name(), ": its first row, which starts with ", ShowValue(row[0]),
          ", may hold column names or data; say which with --header true or --header false");
    }
    if (verdict != HeaderVerdict::kData) layout.begin = start.second_row_offset;
    const Names* const names = judge.NamesFor(verdict == HeaderVerdict::kData ? nullptr : &row, row.size());
    auto& shared = known_names[{names, row.size()}];
    if (shared == nullptr)
      shared = std::make_shared<CsvNames>(NamesFromHeader(names ? *names : Names(row.size())));
    layout.names = shared;

    if (start.title_lines > 0) {
      notice("skipped " + FormatCount(start.title_lines, "line") +
             " above the column names; --header N names their line");
    }
    if (verdict == HeaderVerdict::kLikelyHeader) {
      notice("took the first row as column names; pass --header false if it is data");
    } else if (names == nullptr && !options.has_header) {
      notice(
          "the first row looks like data, so the columns are _c0, _c1, ...; name them with --schema, or pass "
          "--header true");
    }
  }
  return layouts;
}

}  // namespace croupier
