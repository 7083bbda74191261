// A subcommand, described without the argument parser, whose header is slow to compile.
#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "base/job.h"
#include "report/job_report.h"

namespace croupier {

struct Option {
  std::string names;       // "-n,--partitions", or "INPUT" for a positional argument
  std::string value_name;  // "N"; empty for a flag
  std::string help;
  std::variant<std::string*, bool*, std::vector<std::string>*> target;
  std::string group = "Options";
  bool required = false;
};

// What the options that all commands share come to.
struct Invocation {
  Job& job;
  bool dry_run = false;
  bool quiet = false;

  // Prints a line to standard error, clear of the progress bar, unless --quiet was given.
  std::function<void(const std::string&)> say;
  ReportPaths reports;
};

class Command {
 public:
  virtual ~Command() = default;

  virtual std::string name() const = 0;
  virtual std::string summary() const = 0;
  virtual std::string examples() const = 0;
  // Whether its reports are about something else than its own job.
  virtual bool writes_own_reports() const { return false; }
  // The targets point into the command.
  virtual std::vector<Option> options() = 0;
  virtual Status Run(Invocation& invocation) = 0;
};

using CommandFactory = std::unique_ptr<Command> (*)();

// Each command's file registers it: `const bool kRegistered = RegisterCommand<MyCommand>();`
std::vector<CommandFactory>& CommandFactories() noexcept;

template <typename T>
bool RegisterCommand() noexcept {
  CommandFactories().push_back([]() -> std::unique_ptr<Command> { return std::make_unique<T>(); });
  return true;
}

}  // namespace croupier
