#include "app/daemon/look_ups.h"

#include "app/daemon/supervisor.h"
#include "core/model/json.h"
#include "core/model/secret_mask.h"
#include "core/model/text.h"

namespace penstock {

using namespace std::chrono_literals;

LookUps::LookUps(EventLoop& loop, const Project& project, std::function<void()> onNews)
    : m_project(project),
      m_onNews(std::move(onNews)),
      m_errands(project.settings().layout().folder),
      m_overdueTimer(loop, [this] { collect(); }) {
    loop.watch(m_errands.descriptor(), [this] { collect(); });
}

Result<HttpResponse> LookUps::start(std::vector<std::string> arguments, std::string field) {
    constexpr std::size_t mostAtOnce = 16;
    if (m_pending.size() >= mostAtOnce) {
        return errorResponse({Error::Kind::Refused, "too many look-ups are under way"}, 429);
    }
    if (std::ranges::any_of(arguments, [](const std::string& text) { return text.contains('\0'); })) {
        return invalid("a key or other parameter cannot hold a NUL here");
    }
    const std::string name = std::to_string(++m_count);
    TRY(m_errands.start(
        name, {.command = ownCommand(std::move(arguments)), .timeout = 12s, .largestOutput = 16 << 20},
        currentInstant()));
    const auto body = std::make_shared<std::string>();
    m_pending[name] = {std::move(field), body};
    m_overdueTimer.start(1s);
    return HttpResponse{
        .stream = [body, isSent = false](bool /*isQuiet*/) mutable -> std::optional<std::string> {
            return std::exchange(isSent, !body->empty()) ? std::nullopt : std::optional(*body);
        }};
}

void LookUps::collect() {
    for (const auto& [name, ending] : m_errands.collect(currentInstant())) {
        // Libraries may have printed lines before it.
        const std::string last(split(trimmed(ending.output), '\n').back());
        const auto answer =
            ending.failure.empty() ? parseJson(last) : fail("{}", last.empty() ? ending.failure : last);
        SecretMask mask(secretTexts(m_project.secrets(), m_project.settings()));
        const Pending pending = std::move(m_pending.extract(name).mapped());
        *pending.body =
            toText(answer ? JsonObject{{pending.field, *answer}}
                          : JsonObject{{"error", shortened(mask.apply(answer.error().message), 2000)}});
    }
    if (!m_pending.empty()) {
        m_overdueTimer.start(1s);
    }
    m_onNews();
}

} // namespace penstock
