#include <map>
#include <unordered_map>

#include "columns/engine_types.h"
#include "columns/match_fields.h"
#include "table/text/cell_parser.h"
#include "table/text/csv_header.h"
#include "table/text/text_runs.h"
#include "table/text/text_tables.h"

namespace croupier {
namespace {

// The semicolon is the delimiter of spreadsheets in countries that write 12,5.
bool HasDecimalCommas(const CsvSyntax& syntax) { return syntax.delimiter == ';'; }

class CsvObserver final : public RowParser {
 public:
  explicit CsvObserver(const CsvSyntax& syntax)
      : syntax_(syntax), tokenizer_(syntax), columns_(syntax.width) {}

  Status Parse(const TextWindow& window, ParsedRows& parsed) override {
    ARROW_RETURN_NOT_OK(tokenizer_->Parse(window, parsed));
    for (int i = 0; i < syntax_.width; ++i)
      columns_[i].Observe(tokenizer_->column(i), HasDecimalCommas(syntax_));
    empty_rows_ = tokenizer_->empty_rows();
    return Status::OK();
  }
  void ReleaseWindow() override { tokenizer_.reset(); }

  const std::vector<Evidence>& columns() const { return columns_; }
  int64_t empty_rows() const { return empty_rows_; }

 private:
  const CsvSyntax syntax_;
  std::optional<CsvTokenizer> tokenizer_;
  std::vector<Evidence> columns_;
  int64_t empty_rows_ = 0;
};

// The columns of the files that have one header.
struct CsvColumns {
  SchemaPtr schema;
  std::vector<Spelling> spellings;
};

class CsvConverter final : public RowConverter {
 public:
  CsvConverter(const CsvSyntax& syntax, SchemaPtr schema) : tokenizer_(syntax), schema_(std::move(schema)) {}

  static Result<std::unique_ptr<RowConverter>> Make(const CsvSyntax& syntax, const CsvColumns& columns,
                                                    const std::vector<int>& wanted,
                                                    const std::string& time_zone) {
    auto converter = std::make_unique<CsvConverter>(syntax, columns.schema);
    for (const int column : wanted) {
      Spelling spelling = columns.spellings[column];
      spelling.decimal_comma &= HasDecimalCommas(syntax);
      ARROW_ASSIGN_OR_RAISE(auto parser,
                            CellParser::Make(columns.schema->field(column)->type(), spelling, time_zone));
      converter->parsers_.emplace_back(column, std::move(parser));
    }
    return converter;
  }

  Status Parse(const TextWindow& window, ParsedRows& parsed) override {
    ARROW_RETURN_NOT_OK(tokenizer_.Parse(window, parsed));
    for (const auto& [column, parser] : parsers_) {
      const std::optional<int64_t> fault = parser->Append(tokenizer_.column(column));
      if (!fault) continue;
      parsed.bytes = tokenizer_.offset_of(*fault);
      return CellDoesNotFit(tokenizer_.row(*fault)[column], *schema_->field(column));
    }
    return Status::OK();
  }

  std::vector<Column> Finish() override {
    std::vector<Column> columns;
    columns.reserve(parsers_.size());
    for (const auto& [column, parser] : parsers_) columns.push_back(parser->Finish());
    return columns;
  }

 private:
  CsvTokenizer tokenizer_;
  const SchemaPtr schema_;
  std::vector<std::pair<int, std::unique_ptr<CellParser>>> parsers_;
};

// One attempt to read all files, with or without backslash escapes.
class CsvSurvey {
 public:
  CsvSurvey(Job& job, std::span<const TableFile* const> files, const TextOptions& options)
      : job_(job), files_(files), options_(options) {}

  Status Observe(bool backslash_escapes) {
    ARROW_ASSIGN_OR_RAISE(layouts_, FindCsvLayouts(job_, files_, options_, backslash_escapes, notices_));
    for (size_t i = 0; i < files_.size(); ++i)
      texts_.push_back({files_[i], layouts_[i].coding, layouts_[i].begin});
    return FindRuns(
        job_, texts_, [&](int64_t file) { return std::make_unique<CsvObserver>(layouts_[file].syntax); },
        [&](int64_t file, RowParser& observer) { return Keep(file, static_cast<CsvObserver&>(observer)); });
  }

  Result<std::vector<FileSurvey>> Finish() {
    for (const std::string& notice : notices_) job_.Notice(notice);
    if (empty_rows_ > 0) {
      job_.Notice(first_with_empty_rows_ + ": kept " + FormatCount(empty_rows_, "row") +
                  " without any value, as nulls; pass --empty-rows skip to leave such rows out");
    }
    std::map<const CsvNames*, std::shared_ptr<const CsvColumns>> known;
    std::vector<FileSurvey> surveys(files_.size());
    for (size_t i = 0; i < files_.size(); ++i) {
      if (layouts_[i].names == nullptr) continue;
      std::shared_ptr<const CsvColumns>& columns = known[layouts_[i].names.get()];
      if (columns == nullptr)
        ARROW_ASSIGN_OR_RAISE(columns, About(files_[i]->name(), TypeColumns(*layouts_[i].names)));
      surveys[i] =
          MakeTextSurvey(std::move(texts_[i]), columns->schema,
                         [syntax = layouts_[i].syntax, columns](const auto& wanted, const auto& time_zone) {
                           return CsvConverter::Make(syntax, *columns, wanted, time_zone);
                         });
    }
    return surveys;
  }

 private:
  Status Keep(int64_t file, const CsvObserver& observer) {
    if (layouts_[file].names == nullptr) return Status::OK();
    for (size_t i = 0; i < observer.columns().size(); ++i) {
      evidence_[FoldCase(layouts_[file].names->names[i])].Merge(observer.columns()[i]);
    }
    if (empty_rows_ == 0 && observer.empty_rows() > 0) first_with_empty_rows_ = files_[file]->name();
    empty_rows_ += observer.empty_rows();
    if (std::ssize(evidence_) <= kMaxColumns) return Status::OK();
    return Status::CapacityError("with its columns the table is past the limit of ",
                                 FormatCount(kMaxColumns));
  }

  Result<std::shared_ptr<const CsvColumns>> TypeColumns(const CsvNames& header) {
    arrow::FieldVector fields;
    for (const std::string& name : header.names) fields.push_back(arrow::field(name, arrow::null()));
    const auto evidence_of = [&](const auto& field) -> const Evidence& {
      return evidence_[FoldCase(field->name())];
    };
    while (std::ssize(fields) > header.num_named && !evidence_of(fields.back()).has_values())
      fields.pop_back();
    const std::vector<int> declared =
        MatchFields(fields, options_.schema ? options_.schema->fields() : arrow::FieldVector());
    auto columns = std::make_shared<CsvColumns>();
    for (size_t i = 0; i < fields.size(); ++i) {
      const Evidence& evidence = evidence_of(fields[i]);
      const std::string& name = header.names[i];
      fields[i] = fields[i]->WithType(declared[i] >= 0    ? options_.schema->field(declared[i])->type()
                                      : options_.all_text ? arrow::utf8()
                                                          : InferAndExplain(job_, name, evidence, true));
      ARROW_ASSIGN_OR_RAISE(
          columns->spellings.emplace_back(),
          About("column " + name, evidence.SpellingFor(*fields[i]->type(), options_.date_order)));
    }
    columns->schema = arrow::schema(std::move(fields));
    return columns;
  }

  Job& job_;
  const std::span<const TableFile* const> files_;
  const TextOptions& options_;
  std::vector<std::string> notices_;
  std::vector<CsvLayout> layouts_;
  std::vector<TextFile> texts_;
  std::unordered_map<std::string, Evidence> evidence_;  // by folded name
  int64_t empty_rows_ = 0;
  std::string first_with_empty_rows_;
};

}  // namespace

TypePtr InferAndExplain(Job& job, const std::string& column, const Evidence& evidence, bool narrow) {
  if (const std::string why = evidence.WhyText(); !why.empty()) {
    job.Notice("column " + column + " is read as text because " + why + "; --schema gives it another type");
  }
  return evidence.InferType(narrow);
}

Result<std::vector<FileSurvey>> SurveyCsvFiles(Job& job, std::span<const TableFile* const> files,
                                               const TextOptions& options) {
  CsvSurvey standard(job, files, options);
  const Status status = standard.Observe(false);
  if (status.ok()) return standard.Finish();
  // Spark writes a quote inside quotes as \", which the standard grammar rejects.
  CsvSurvey escaped(job, files, options);
  if (!status.IsInvalid() || !escaped.Observe(true).ok()) return status;
  return escaped.Finish();
}

}  // namespace croupier
