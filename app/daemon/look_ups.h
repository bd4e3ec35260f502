#pragma once

#include "core/net/event_loop.h"
#include "core/net/http.h"
#include "core/project/project.h"
#include "monitor/errands.h"

namespace penstock {

/// Questions that only a store can answer. The daemon loads no connector, so each is a `penstock` command.
class LookUps {
public:
    /// `onNews` is called when there is an answer. The references must outlive it.
    LookUps(EventLoop& loop, const Project& project, std::function<void()> onNews);

    /// The command prints one line of JSON. The body comes later: `{FIELD: JSON}` or `{"error": MESSAGE}`.
    Result<HttpResponse> start(std::vector<std::string> arguments, std::string field);

private:
    struct Pending {
        std::string field;
        std::shared_ptr<std::string> body;
    };

    void collect();

    const Project& m_project;
    std::function<void()> m_onNews;
    Errands m_errands;
    Timer m_overdueTimer;
    std::int64_t m_count = 0;
    std::map<std::string, Pending> m_pending;
};

} // namespace penstock
