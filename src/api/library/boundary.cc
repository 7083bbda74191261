#include "api/library/boundary.h"

namespace croupier {
namespace {

class ThrownDetail final : public arrow::StatusDetail {
 public:
  explicit ThrownDetail(std::exception_ptr exception) { exception_ = std::move(exception); }

  const char* type_id() const override { return "croupier.thrown"; }
  std::string ToString() const override { return "an exception"; }
  [[noreturn]] void Rethrow() const { std::rethrow_exception(exception_); }

 private:
  std::exception_ptr exception_;
};

}  // namespace

Status StatusOfException(std::exception_ptr exception) {
  return {arrow::StatusCode::UnknownError, "a function threw an exception",
          std::make_shared<ThrownDetail>(std::move(exception))};
}

void Check(const Status& status) {
  if (status.ok()) return;
  if (const auto* thrown = dynamic_cast<const ThrownDetail*>(status.detail().get())) thrown->Rethrow();
  throw Error(status.message());
}

std::vector<OutputFile> FilesOf(const WriteOutcome& outcome) {
  std::vector<OutputFile> files;
  files.reserve(outcome.files.size());
  for (const WrittenFile& file : outcome.files) files.push_back({file.path, file.rows, file.bytes});
  return files;
}

std::string OptionText(int64_t number) { return number == 0 ? "" : std::to_string(number); }

}  // namespace croupier
