// Standard error as the person at the terminal sees it: messages, and a bar that stays below them.
#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

#include "base/job.h"
#include "base/printable.h"

namespace croupier {

class ProgressBar {
 public:
  // Draws only if `visible` and standard error is a terminal, and only while a stage is running.
  ProgressBar(Job& job, bool visible);
  ~ProgressBar();

  // Prints a line. Thread-safe.
  void Say(const std::string& line);

 private:
  void Draw();
  void Erase();

  Job& job_;
  std::mutex mutex_;
  std::condition_variable_any stopped_;
  bool drawn_ = false;
  std::jthread painter_;
};

}  // namespace croupier
