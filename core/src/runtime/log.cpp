#include "runtime/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "runtime/environment.hpp"
#include "runtime/fork.hpp"
#include "runtime/understudy.hpp"
#include "weft/runtime/printable.hpp"

namespace weft::detail {
namespace {

// Weft's own logger, kept out of spdlog's registry so that the program's settings stay its own.
// Never destroyed: arrays may be freed while the process exits.
spdlog::logger* make_logger() {
  const std::string wanted = normalised(setting("WEFT_LOG"));
  if (wanted.empty() || wanted == "off" || wanted == "0") return nullptr;
  auto* logger = new spdlog::logger("weft", std::make_shared<spdlog::sinks::stderr_sink_st>());
  logger->set_pattern("[%T.%e] weft %l: %v");
  const spdlog::level::level_enum level = spdlog::level::from_str(wanted);
  if (level == spdlog::level::off) {
    logger->log(spdlog::level::warn, "WEFT_LOG takes debug, info, warning or off; using info");
  } else {
    logger->set_level(level);
  }
  return logger;
}

}  // namespace

void log(std::int32_t level, const std::string& message) {
  if (is_rehearsing()) return;
  spdlog::logger* const logger = made_once([] { return make_logger(); });
  if (logger == nullptr) return;
  const ForkDelay delay;
  static auto* const mutex = new std::mutex;
  const std::lock_guard lock(*mutex);
  logger->log(level <= WEFT_LOG_DEBUG  ? spdlog::level::debug
              : level == WEFT_LOG_INFO ? spdlog::level::info
                                       : spdlog::level::warn,
              spdlog::string_view_t(printable(message)));
}

}  // namespace weft::detail
