#include <CLI/CLI.hpp>
#include <csignal>
#include <sstream>

#include "command.hpp"
#include "completion.hpp"
#include "output.hpp"
#include "weft/error.hpp"
#include "weft/version.hpp"

namespace weft::cli {
namespace {

constexpr const char* main_footer = R"(Examples:
  weft backends                         what can this machine run on?
  weft solve poisson3d:100              solve a generated problem
  weft solve A.mtx --rhs b.mtx -o x.mtx
  weft solve --help                     a command's own options

Exit status: 0 done, 1 not converged or not conformant, 2 bad input or usage,
3 a device or the system failed.)";

void add_to(CLI::App& app, const Option& option) {
  if (bool* const* flag = std::get_if<bool*>(&option.target)) {
    app.add_flag(option.names, **flag, option.help);
    return;
  }
  CLI::Option* added =
      std::visit([&](auto* target) { return app.add_option(option.names, *target, option.help); },
                 option.target);
  // An unset shell variable must not pass for an option that was left out.
  added->check([](const std::string& value) { return value.empty() ? "the value is empty" : ""; });
  added->type_name(option.value_name)->required(option.required)->capture_default_str();
}

Exit dispatch(int argc, char** argv) {
  const std::vector<Command> commands = {
      backends_command(), use_command(),         inspect_command(),
      solve_command(),    eigen_command(),       multiply_command(),
      convert_command(),  conformance_command(), bench_command()};
  CLI::App app("Sparse linear algebra on whatever processor this machine has.", "weft");
  app.set_version_flag("--version", std::string("weft ") + version(), "Print the version and exit");
  bool wants_completion = false;
  app.add_flag("--completion", wants_completion, "Print a completion script for bash and exit");
  app.require_subcommand(0, 1);
  app.allow_windows_style_options(false);
  app.footer(main_footer);
  for (const Command& command : commands) {
    CLI::App* parser = app.add_subcommand(command.name, command.summary);
    const std::string notes = command.notes.empty() ? "" : command.notes + '\n';
    parser->footer(notes + "Examples:\n" + command.examples);
    for (const Option& option : command.options) add_to(*parser, option);
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text, text);
    print(text.str());
    return Exit::done;
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    const std::string name = chosen.empty() ? "" : chosen.front()->get_name() + ' ';
    complain(error.what() + (" (see 'weft " + name + "--help')"));
    return Exit::bad_input;
  }
  if (wants_completion) {
    print(completion_script(commands));
    return Exit::done;
  }
  for (const Command& command : commands) {
    if (app.got_subcommand(command.name)) return command.run();
  }
  complain("a command is needed\n\n" + app.help());
  return Exit::bad_input;
}

Exit run_reporting_errors(int argc, char** argv) {
  try {
    return dispatch(argc, argv);
  } catch (const Error& error) {
    complain(error.what());
    return status_for(error.code());
  } catch (const std::bad_alloc&) {
    complain("out of memory");
  } catch (const std::exception& error) {
    complain(error.what());
  }
  return Exit::failed;
}

}  // namespace
}  // namespace weft::cli

int main(int argc, char** argv) {
#ifdef SIGXFSZ
  // A limit on file size then fails the write, which cleans up, and does not end the process.
  std::signal(SIGXFSZ, SIG_IGN);
#endif
  weft::cli::reserve_stdout();
  return static_cast<int>(weft::cli::run_reporting_errors(argc, argv));
}
