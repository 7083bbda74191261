#include "fragment/questions.h"

#include <nlohmann/json.hpp>

#include "base/memory_pool.h"
#include "fragment/advice.h"
#include "fragment/fragment.h"
#include "fragment/join_steps.h"

namespace croupier {
namespace {

// For a fragment that is opened but never read.
class Planner final : public Scheduler {
 public:
  Status CheckCancelled() override { return Status::OK(); }
  bool encrypts_spills() const override { return false; }
  Status Crypt(int64_t, int64_t, std::span<uint8_t>) override { return Status::OK(); }
  Result<int64_t> ReserveMemory(int64_t bytes) override { return bytes; }
  Result<std::string> Call(int64_t, std::string_view, std::span<uint8_t>) override {
    return Status::Invalid("a step did work while it was being opened");
  }
};

Result<Json> AnswerDecoded(const Json& question) {
  if (question.contains("advise")) return Advise(question["advise"]);
  if (question.contains("forget")) {
    ForgetBroadcastTable(question["forget"].get<int64_t>());
  } else if (question.contains("resident")) {
    LimitResidentPoolBytes(question["resident"].get<int64_t>());
  } else {
    Planner planner;
    ARROW_ASSIGN_OR_RAISE(const auto fragment, Fragment::Open(question.at("check").dump(), planner));
    ARROW_RETURN_NOT_OK(CheckSameTypes(*fragment->schema(), *DecodeSchema(question.at("output"))));
  }
  return Json();
}

}  // namespace

Result<std::string> Answer(std::string_view question) {
  Json answer;
  ARROW_RETURN_NOT_OK(CatchExceptions([&] { return AnswerDecoded(Json::parse(question)).Value(&answer); }));
  return answer.dump();
}

}  // namespace croupier
