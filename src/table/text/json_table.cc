#include "table/text/json_converter.h"
#include "table/text/json_shape.h"
#include "table/text/text_runs.h"
#include "table/text/text_tables.h"

namespace croupier {
namespace {

class JsonObserver final : public RowParser {
 public:
  explicit JsonObserver(const arrow::FieldVector* declared) { shape_.set_declared(declared); }

  Status Parse(const TextWindow& window, ParsedRows& parsed) override {
    return rows_.Parse(window, parsed, [&](JsonCursor& cursor) { shape_.Observe(cursor, 0, places_); });
  }
  void ReleaseWindow() override { rows_.ReleaseWindow(); }

  const JsonShape& shape() const { return shape_; }

 private:
  JsonRowParser rows_;
  JsonShape shape_;
  int64_t places_ = 0;
};

Result<TextFile> OpenJson(const TableFile& file, const std::string& encoding) {
  ARROW_ASSIGN_OR_RAISE(const auto input, TextInput::OpenAtStart(file, encoding));
  ARROW_ASSIGN_OR_RAISE(const TextWindow window, input->Peek());
  const size_t first = window.text.find_first_not_of(" \t\r\n");
  // A chunk in the middle of one great array would not know that it is in it.
  const bool is_array = first != std::string_view::npos && window.text[first] == '[';
  return TextFile{&file, input->coding(), input->offset(), !is_array};
}

}  // namespace

Result<std::vector<FileSurvey>> SurveyJsonFiles(Job& job, std::span<const TableFile* const> files,
                                                const TextOptions& options) {
  std::vector<TextFile> texts(files.size());
  ARROW_RETURN_NOT_OK(job.ParallelFor(std::ssize(files), [&](int64_t i) {
    return About(files[i]->name(), OpenJson(*files[i], options.encoding).Value(&texts[i]));
  }));
  const arrow::FieldVector* const declared = options.schema ? &options.schema->fields() : nullptr;
  JsonShape shape;
  shape.set_declared(declared);
  int64_t places = 0;
  ARROW_RETURN_NOT_OK(FindRuns(
      job, texts, [&](int64_t) { return std::make_unique<JsonObserver>(declared); },
      [&](int64_t, RowParser& observer) {
        return shape.Merge(static_cast<JsonObserver&>(observer).shape(), places);
      }));

  const SchemaPtr schema = arrow::schema(shape.InferMembers(job, ""));
  std::vector<FileSurvey> surveys(files.size());
  for (size_t i = 0; i < files.size(); ++i) {
    if (texts[i].segments.empty()) continue;
    surveys[i] =
        MakeTextSurvey(std::move(texts[i]), schema,
                       [schema, order = options.date_order](const auto& columns, const auto& time_zone) {
                         return MakeJsonConverter(*schema, columns, order, time_zone);
                       });
  }
  return surveys;
}

}  // namespace croupier
