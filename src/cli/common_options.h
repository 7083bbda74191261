// The options that every command has, and the job that they describe.
#pragma once

#include <string>
#include <vector>

#include "api/job_options.h"
#include "cli/command.h"

namespace croupier {

struct CommonOptions : JobOptions {
  ReportPaths reports;
  bool dry_run = false;
  bool quiet = false;

  void AddTo(std::vector<Option>& options);
};

// Runs the command in a job of its own, which SIGINT and SIGTERM cancel.
Status RunCommand(Command& command, const CommonOptions& options);

}  // namespace croupier
