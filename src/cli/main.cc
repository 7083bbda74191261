// Parses the command line and turns the command's outcome into a message and an exit status.
#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "cli/common_options.h"
#include "cli/progress_bar.h"

namespace croupier {
namespace {

constexpr int kFailed = 1;
constexpr int kWrongUsage = 2;

void AddOption(CLI::App& parser, const Option& option) {
  CLI::Option* added = nullptr;
  if (auto* const* flag = std::get_if<bool*>(&option.target)) {
    added = parser.add_flag(option.names, **flag, option.help);
  } else if (auto* const* text = std::get_if<std::string*>(&option.target)) {
    // An empty value is usually an unset shell variable, and must not pass for an option left out.
    added = parser.add_option(option.names, **text, option.help)->check([](const std::string& value) {
      return value.empty() ? "the value is empty" : "";
    });
  } else {
    auto* values = std::get<std::vector<std::string>*>(option.target);
    added = parser.add_option(option.names, *values, option.help)
                ->allow_extra_args(!option.names.starts_with('-'));
  }
  added->type_name(option.value_name)->group(option.group)->required(option.required);
}

int Fail(const std::string& message, int exit_status) {
  fmt::print(stderr, "croupier: {}\n", Printable(message.substr(0, message.find_last_not_of('\n') + 1)));
  return exit_status;
}

int Main(int argc, char** argv) {
  CLI::App app("Spark's shuffle and partitioning, native and self-tuning.", "croupier");
  app.set_version_flag("--version", "croupier " CROUPIER_VERSION);
  app.footer("Run 'croupier COMMAND --help' for its options and examples.");
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(34);

  std::vector<std::unique_ptr<Command>> commands;
  for (const CommandFactory factory : CommandFactories()) commands.push_back(factory());
  std::ranges::sort(commands, {}, &Command::name);
  CommonOptions common;
  for (const auto& command : commands) {
    CLI::App& parser = *app.add_subcommand(command->name(), command->summary());
    parser.footer("Examples:\n" + command->examples());
    std::vector<Option> options = command->options();
    common.AddTo(options);
    for (const Option& option : options) AddOption(parser, option);
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const std::string command =
        app.get_subcommands().empty() ? "" : app.get_subcommands()[0]->get_name() + " ";
    return Fail(fmt::format("{}; see 'croupier {}--help'", error.what(), command), kWrongUsage);
  }

  for (const auto& command : commands) {
    if (!app.got_subcommand(command->name())) continue;
    const Status status = RunCommand(*command, common);
    if (!status.ok()) return Fail(status.message(), IsUsageError(status) ? kWrongUsage : kFailed);
    return std::fflush(stdout) == 0 && std::ferror(stdout) == 0
               ? 0
               : Fail("cannot write to standard output", kFailed);
  }
  fmt::print(stderr, "{}", app.help());
  return kWrongUsage;
}

}  // namespace
}  // namespace croupier

int main(int argc, char** argv) { return croupier::Main(argc, argv); }
