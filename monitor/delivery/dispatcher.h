#pragma once

#include "core/project/project_settings.h"
#include "monitor/delivery/routes.h"
#include "monitor/raising/alert_book.h"

namespace penstock {

/// Decides who is told of which alerts and when, and puts that into the outbox. All that it goes by is in the
/// state, but for how busy each group has lately been.
class Dispatcher {
public:
    explicit Dispatcher(State& state) : m_state(state) {}

    /// Inside a transaction. `isLastChance` sends at once what would wait for its group. Gives when there
    /// will be more to do if no alert or silence changes.
    Result<Instant> dispatch(const ProjectSettings& project, AlertBook& book, bool isLastChance);

private:
    using GroupKey = std::tuple<std::string, std::size_t, Labels>;
    struct Item {
        const Alert* alert;
        Occasion occasion;
        Instant due;
        std::string incident;
    };
    struct Recent {
        Instant sent{};
        std::size_t count = 0;
    };

    Instant dueTimeOf(const GroupKey& group, std::span<const Item> items) const;
    Result<void> send(const GroupKey& group, std::span<const Item> items,
                      const std::set<std::string>& openIncidents, Instant now);

    State& m_state;
    std::map<GroupKey, Recent> m_recent;
};

} // namespace penstock
