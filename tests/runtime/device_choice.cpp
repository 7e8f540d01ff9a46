#include <thread>
#include <weft/weft.hpp>

#include "support/support.hpp"

namespace {

using weft::test::error_of;
using weft::test::Outcome;
using weft::test::ScratchFolder;

// A home and a project folder, with the CPU plugin also present under three other names.
class Machine {
 public:
  Machine() {
    std::filesystem::create_directories(root.path() / "project");
    std::filesystem::create_directories(root.path() / "plugins");
    for (const std::string name : {"environment", "project", "preference"}) {
      std::filesystem::copy_file(CPU_PLUGIN, root.path() / "plugins" / ("libweft_" + name + ".so"));
    }
  }

  [[nodiscard]] Outcome choose(std::vector<std::string> environment = {},
                               const char* scenario = "default") const {
    environment.insert(environment.begin(),
                       {"WEFT_BACKEND", "XDG_CONFIG_HOME=" + (root.path() / "config").string(),
                        "WEFT_PLUGIN_PATH=:" + (root.path() / "plugins").string()});
    return weft::test::run({SCENARIOS, scenario}, environment, root.path() / "project");
  }

  ScratchFolder root;
};

}  // namespace

TEST_CASE("the first choice that is set wins") {
  const Machine machine;
  CHECK_CONTAINS(machine.choose().out, "probing");
  machine.root.write("config/weft/weft.toml", "backend = 'preference'\n");
  CHECK_CONTAINS(machine.choose().out, "preference:0 set by the preference in ");
  machine.root.write("project/weft.toml", "backend = 'project:0'\n");
  CHECK(machine.choose().out == "project:0 set by weft.toml in the working directory\n");
  CHECK(machine.choose({"WEFT_BACKEND=environment"}).out == "environment:0 set by WEFT_BACKEND\n");
  CHECK_CONTAINS(machine.choose({"WEFT_BACKEND="}).out, "project:0");
}

TEST_CASE("a program can tell what chose the default") {
  using weft::DeviceOrigin;
  const Machine machine;
  const auto origin = [&](const std::vector<std::string>& environment = {}) {
    return static_cast<DeviceOrigin>(std::stoi(machine.choose(environment, "origin").out));
  };
  CHECK(origin() == DeviceOrigin::probing);
  machine.root.write("config/weft/weft.toml", "backend = 'preference'\n");
  CHECK(origin() == DeviceOrigin::preference);
  machine.root.write("project/weft.toml", "backend = 'project'\n");
  CHECK(origin() == DeviceOrigin::project_file);
  CHECK(origin({"WEFT_BACKEND=environment"}) == DeviceOrigin::environment);
}

TEST_CASE("weft.toml is read as people save it") {
  const Machine machine;
  for (const char* text :
       {"backend=\"project\"", "\xEF\xBB\xBF# ours\r\n\r\n  backend = \"project\"  # why\r\n",
        "backend = ' Project:0 '\n", "backend = 'project'\n[later]\nsetting = 1\n"}) {
    CAPTURE(text);
    machine.root.write("project/weft.toml", text);
    CHECK_CONTAINS(machine.choose().out, "project:0");
  }
  machine.root.write("project/weft.toml", "# backend = 'project'\n");
  CHECK_CONTAINS(machine.choose().out, "probing");
}

TEST_CASE("a choice that cannot be met is an error that names its source") {
  const Machine machine;
  const auto failure = [&](const char* text, const std::vector<std::string>& environment = {}) {
    machine.root.write("project/weft.toml", text);
    const Outcome outcome = machine.choose(environment);
    CHECK(outcome.status == 1);
    return outcome.err;
  };
  CHECK_CONTAINS(failure("", {"WEFT_BACKEND=metal"}),
                 "WEFT_BACKEND asks for 'metal', but there is no plugin");
  CHECK_CONTAINS(failure("", {"WEFT_BACKEND=cpu:7"}), "no device 'cpu:7' (cpu has cpu:0)");
  CHECK_CONTAINS(failure("backend = '../plugins/libweft_project.so'"), "there is no plugin named");
  CHECK_CONTAINS(failure("\nbackend = cpu\n"), "weft.toml:2: ");
  CHECK_CONTAINS(failure("", {"WEFT_NUM_THREADS=many"}), "cpu: WEFT_NUM_THREADS is 'many'");
  CHECK_CONTAINS(failure("backend = 1\n"), "weft.toml:1: backend is not a string");
  CHECK_CONTAINS(failure("backends = 'cpu'\n"), "weft.toml:1: unknown key 'backends'");
}

TEST_CASE("an explicit choice loads no other plugin, and the log is silent unless asked for") {
  const Machine machine;
  CHECK(machine.choose({"WEFT_BACKEND=project"}).err.empty());
  const std::string log = machine.choose({"WEFT_BACKEND=project", "WEFT_LOG=info"}).err;
  CHECK_CONTAINS(log, "libweft_project.so");
  CHECK(log.find("libweft_") == log.rfind("libweft_"));
}

TEST_CASE("the first plugin of a name wins, and the working directory is never searched") {
  const Machine machine;
  machine.root.write("plugins/libweft_cpu.so", "not a library");
  CHECK_CONTAINS(machine.choose({"WEFT_BACKEND=cpu"}).err, "cpu is unavailable: cannot be loaded");
  std::filesystem::copy_file(CPU_PLUGIN, machine.root.path() / "project/libweft_here.so");
  CHECK_CONTAINS(machine.choose({"WEFT_BACKEND=here"}).err, "there is no plugin named 'here'");
}

TEST_CASE("a DeviceScope holds for its thread and its lifetime") {
  const weft::Device outer = weft::default_device();
  const std::string reason = weft::default_device_reason();
  {
    const weft::DeviceScope scope(weft::device("cpu"));
    CHECK(weft::zeros<int>(1).device().id() == "cpu:0");
    CHECK(weft::default_device_reason() == "set by the program");
    CHECK(weft::default_device_origin() == weft::DeviceOrigin::scope);
    std::thread([&] {
      CHECK(weft::default_device() == outer);
      CHECK(weft::default_device_reason() == reason);
    }).join();
  }
  CHECK(weft::default_device() == outer);
  CHECK(weft::default_device_reason() == reason);
}
