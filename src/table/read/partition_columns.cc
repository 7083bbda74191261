#include "table/read/partition_columns.h"

#include <charconv>
#include <map>

#include "columns/match_fields.h"
#include "columns/spark_text.h"
#include "columns/spark_types.h"
#include "table/text/cell_parser.h"

namespace croupier {
namespace {

constexpr std::string_view kNullValue = "__HIVE_DEFAULT_PARTITION__";

// A % that two hexadecimal digits do not follow stands for itself.
std::string Unescape(std::string_view text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    uint8_t code = 0;
    const bool is_escape = text[i] == '%' && i + 2 < text.size() &&
                           std::from_chars(&text[i + 1], &text[i + 1] + 2, code, 16).ptr == &text[i + 1] + 2;
    plain += is_escape ? static_cast<char>(code) : text[i];
    if (is_escape) i += 2;
  }
  return plain;
}

struct Levels {
  std::vector<std::string> names;
  std::vector<std::string> values;
};

// Directories without an = are passed through.
Levels ParseLevels(std::string_view directories) {
  Levels levels;
  for (size_t begin = 0; begin < directories.size();) {
    const std::string_view level = directories.substr(begin, directories.find('/', begin) - begin);
    begin += level.size() + 1;
    const size_t equals = level.find('=');
    if (equals == 0 || equals == std::string_view::npos) continue;
    levels.names.push_back(Unescape(level.substr(0, equals)));
    levels.values.push_back(Unescape(level.substr(equals + 1)));
  }
  return levels;
}

std::string Describe(const Levels& levels) {
  std::string text;
  for (const std::string& name : levels.names)
    text += (text.empty() ? "the partition columns " : ", ") + name;
  return text.empty() ? "no partition columns" : text;
}

Result<Column> ParseValues(const std::vector<Cell>& cells, const arrow::Field& field,
                           const std::string& time_zone) {
  ARROW_ASSIGN_OR_RAISE(const auto parser, CellParser::Make(field.type(), {}, time_zone));
  const std::optional<int64_t> fault = parser->Append({cells.data(), std::ssize(cells)});
  if (fault) return CellDoesNotFit(cells[*fault], field);
  return parser->Finish();
}

Result<Column> InferValues(const std::vector<Cell>& cells, const std::string& time_zone) {
  Evidence evidence;
  evidence.Observe({cells.data(), std::ssize(cells)}, false);
  TypePtr type = evidence.InferType(true);
  if (type->id() == arrow::Type::TIMESTAMP) type = TimestampType();
  if (type->id() == arrow::Type::BOOL) type = arrow::utf8();  // Spark infers none
  Result<Column> values = ParseValues(cells, arrow::Field("", type), time_zone);
  bool same = values.ok();
  if (same) {
    ARROW_ASSIGN_OR_RAISE(const Column names, ToSparkText(*values, time_zone));
    for (size_t i = 0; i < cells.size(); ++i) same &= ByteValues(*names)[i] == cells[i].text();
  }
  return same ? values : ParseValues(cells, arrow::Field("", arrow::utf8()), time_zone);
}

// The distinct directories' levels. Sets each file's `partition`.
Result<std::vector<Levels>> FindDirectories(std::span<TableFile> files, std::span<const size_t> root_lengths,
                                            size_t longest_root) {
  std::vector<Levels> directories;
  std::map<std::string_view, int64_t> known;
  for (size_t i = 0; i < files.size(); ++i) {
    std::string_view below =
        std::string_view(files[i].entry.path).substr(std::min(root_lengths[i], longest_root));
    below = below.substr(0, below.rfind('/') + 1);
    if (const auto found = known.find(below); found != known.end()) {
      files[i].partition = found->second;
      continue;
    }
    Levels levels = ParseLevels(below);
    if (!directories.empty() &&
        !std::ranges::equal(levels.names, directories[0].names, {}, FoldCase, FoldCase)) {
      return Status::Invalid(files[0].name(), " has ", Describe(directories[0]), " but ", files[i].name(),
                             " has ", Describe(levels), "; read them as separate tables");
    }
    if (directories.empty() || !levels.names.empty()) directories.push_back(std::move(levels));
    files[i].partition = known[below] = std::ssize(directories) - 1;
  }
  return directories;
}

// The length of the deepest directory that holds all the files.
size_t CommonRootLength(std::span<const TableFile> files) {
  std::string_view common = files[0].entry.path;
  for (const TableFile& file : files)
    common = {common.begin(), std::ranges::mismatch(common, file.entry.path).in1};
  return common.rfind('/') + 1;
}

}  // namespace

Result<PartitionColumns> FindPartitionColumns(std::span<TableFile> files,
                                              std::span<const size_t> root_lengths,
                                              const arrow::Schema* declared, const std::string& time_zone) {
  if (root_lengths.empty()) return PartitionColumns{.values = {1}};
  // A shell turns `table/day=*` into several inputs, whose days would otherwise be lost.
  Result<std::vector<Levels>> found = FindDirectories(files, root_lengths, CommonRootLength(files));
  if (!found.ok()) found = FindDirectories(files, root_lengths, SIZE_MAX);
  ARROW_ASSIGN_OR_RAISE(std::vector<Levels> directories, std::move(found));

  PartitionColumns columns{.values = {std::ssize(directories)}};
  for (const std::string& name : directories[0].names) {
    if (MatchFields({arrow::field(name, arrow::null())}, columns.fields)[0] >= 0) {
      return Status::Invalid(files[0].name(), ": the partition column ", name, " is in its path twice");
    }
    columns.fields.push_back(arrow::field(name, arrow::null()));
  }
  const std::vector<int> partners =
      MatchFields(columns.fields, declared ? declared->fields() : arrow::FieldVector());
  for (size_t level = 0; level < columns.fields.size(); ++level) {
    std::vector<Cell> cells;
    for (Levels& directory : directories) {
      std::string& value = directory.values[level];
      const auto size = static_cast<uint32_t>(value == kNullValue ? 0 : value.size());
      value.append(kSlackBytes, '\0');
      cells.push_back({value.data(), size, size > 0});
    }
    ARROW_ASSIGN_OR_RAISE(Column values,
                          partners[level] < 0
                              ? InferValues(cells, time_zone)
                              : ParseValues(cells, *declared->field(partners[level]), time_zone));
    columns.fields[level] = columns.fields[level]->WithType(values->type);
    columns.values.columns.push_back(std::move(values));
  }
  return columns;
}

}  // namespace croupier
