#pragma once

#include "core/model/run.h"
#include "core/model/setting.h"

namespace penstock {

using Labels = Params;

/// What an alert can be about. The names are those of the label `alertname`.
enum class AlertKind {
    TaskFailed,
    QualityFailed,
    QualityWarning,
    TaskSlow,
    WriteSkipped,
    SlotsSkipped,
    DeadlineMissed,
    DeadlineAtRisk,
    ProjectBroken,
    ProbeFailed,
    ChannelFailing,
    ServiceDown,
    RowsLost,
    StoreUnreachable,
    CacheUnreachable,
    ServingSlow,
    CacheHitsLow,
    HotKey,
    ClusterFailover,
    CounterLag,
    EventsSetAside,
    EventsLost,
    ArchiveFailing,
    Test
};
constexpr auto namesOf(AlertKind /*tag*/) {
    return std::to_array<std::string_view>(
        {"TaskFailed",     "QualityFailed",    "QualityWarning",   "TaskSlow",
         "WriteSkipped",   "SlotsSkipped",     "DeadlineMissed",   "DeadlineAtRisk",
         "ProjectBroken",  "ProbeFailed",      "ChannelFailing",   "ServiceDown",
         "RowsLost",       "StoreUnreachable", "CacheUnreachable", "ServingSlow",
         "CacheHitsLow",   "HotKey",           "ClusterFailover",  "CounterLag",
         "EventsSetAside", "EventsLost",       "ArchiveFailing",   "Test"});
}

/// The labels that tell one alert from another. A user's own cannot have these names.
inline constexpr std::array identityLabels{"alertname", "pipeline", "task",    "date",    "file",  "probe",
                                           "channel",   "served",   "process", "counter", "tailer"};

/// One thing that is wrong, from when it is found until it is over. Its texts quote no row and no secret.
struct Alert {
    std::int64_t id = 0;
    Labels labels{};
    std::string summary{}; ///< One line.
    std::string details{};
    Labels facts{};                  ///< Parts of the details, for programs: `run`, `retry`, `expected`.
    std::optional<RunStamp> stamp{}; ///< Of the run that it is about.
    std::int64_t cause = 0;          ///< A firing alert that explains it, and keeps it quiet meanwhile.

    Instant started{};
    /// It is news again each time this grows, as when the next date fails too.
    int revision = 0;
    Instant revised{};
    std::optional<Instant> expires{};
    std::optional<Instant> ended{};
    std::string resolution{};
    std::optional<Instant> acknowledged{};
    std::string acknowledger{};

    /// With its `alertname` and `severity`.
    static Alert of(AlertKind kind, Labels labels, std::string summary);

    std::string label(std::string_view name) const;
    AlertKind kind() const { return fromName<AlertKind>(label("alertname")).value_or(AlertKind::Test); }
    bool isCritical() const { return label("severity") == "critical"; }
    /// Equal for alerts about the same thing.
    std::string identity() const;
};

/// For each label, the patterns (with `*` and `?`) of which one must match its value.
using Matchers = std::map<std::string, std::vector<std::string>>;
Matchers matchersOf(const Setting& map);
bool matches(const Matchers& matchers, const Labels& labels);

/// Keeps the alerts that it matches from being sent.
struct Silence {
    std::int64_t id = 0;
    Matchers matchers;
    Instant started;
    Instant ends;
    std::string author;
    std::string reason;
};

/// Why a message tells of an alert.
enum class Occasion { New, Repeat, Escalation, Resolved };
constexpr auto namesOf(Occasion /*tag*/) {
    return std::to_array<std::string_view>({"new", "repeat", "escalation", "resolved"});
}

struct Mention {
    Alert alert; ///< As it was then.
    Occasion occasion = Occasion::New;
    /// For services that keep incidents: the alert's own, or one that a flood of alerts shares.
    std::string incident{};
    bool isIncidentOpen = true;
};

/// What a channel is told at one time.
struct Notification {
    Labels group{}; ///< The labels that its alerts were grouped by.
    std::vector<Mention> mentions{};

    /// So that no receiver is sent more than it can take.
    static constexpr std::size_t mostMentions = 1000;
};

/// What a probe measured, by name. Times are in seconds and sizes in bytes.
using Figures = std::map<std::string, double>;

} // namespace penstock
