#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>

#include "api/arrow_input.h"
#include "api/library/boundary.h"
#include "report/job_report.h"

namespace croupier {

Context::Context(const ContextOptions& options) {
  JobOptions job{options.memory, OptionText(options.threads), options.temp_dir, options.time_zone};
  for (const auto& [key, value] : options.conf)
    job.settings.push_back(std::string(key).append("=").append(value));
  state_ = std::make_shared<State>(State{Check(Engine::Make(job))});
}

DataFrame Context::Read(const std::vector<std::string>& inputs, const InputOptions& options) const {
  if (inputs.empty()) throw Error("name at least one input to read");
  const TableInput input{inputs,
                         {options.format, options.delimiter, options.header, options.schema, options.encoding,
                          options.date_order, options.empty_rows}};
  return DataFrame({Call(*state_->engine, [&] { return Frame::Read(state_->engine, input); })});
}

DataFrame Context::Import(ArrowArrayStream* stream) const {
  if (stream == nullptr) throw Error("the stream to import is null");
  const auto reader = Check(arrow::ImportRecordBatchReader(stream));
  // Ends a cancellation that was meant for an earlier call.
  Call(*state_->engine, [] { return Status::OK(); });
  const TableInput input{.table = Check(ReadArrowStream(*state_->engine, *reader))};
  return DataFrame({Call(*state_->engine, [&] { return Frame::Read(state_->engine, input); })});
}

DataFrame Context::Sql(const std::string& statements) const {
  return DataFrame({Call(*state_->engine, [&] { return Frame::Sql(state_->engine, statements); })});
}

std::vector<OutputFile> Context::Compact(const std::string& directory,
                                         const std::string& target_file_size) const {
  Job& job = state_->engine->job();
  return FilesOf(Call(*state_->engine, [&] {
    const SettingsKeeper keeper(job);
    return croupier::Compact(job, {directory, target_file_size});
  }));
}

std::string Context::MetricsJson() const {
  Engine& engine = *state_->engine;
  return Call(engine,
              [&]() -> Result<std::string> { return JobMetricsJson(engine.job(), /*finished=*/true); });
}

std::vector<std::string> Context::TakeNotices() const { return state_->engine->TakeNotices(); }

void Context::Cancel() const { state_->engine->job().Cancel(); }

}  // namespace croupier
