#pragma once

#include "core/io/sqlite.h"
#include "core/model/alert.h"

namespace penstock {

enum class MessageState { Pending, Delivered, Abandoned };
constexpr auto namesOf(MessageState /*tag*/) {
    return std::to_array<std::string_view>({"pending", "delivered", "abandoned"});
}

/// A notification's way to one channel.
struct Message {
    std::int64_t id = 0;
    std::string channel{};
    bool isTest = false; ///< It goes first, alone, and is tried once.
    Instant created{};
    MessageState state = MessageState::Pending;
    std::int64_t attempts = 0;
    std::string ticket{}; ///< Names the attempt that is under way.
    std::string error{};  ///< Of the last attempt.
    std::optional<Instant> ended{};
};

/// How a channel has been doing.
struct ChannelRecord {
    Instant tried{};
    std::int64_t failures = 0; ///< In a row.
    std::optional<Instant> failingSince{};
    Instant holdUntil{}; ///< As the service asked.
    std::string error{};
};

class OutboxStore {
public:
    explicit OutboxStore(Sqlite& database) : m_database(database) {}

    /// Gives its number.
    Result<std::int64_t> add(std::string_view channel, const Notification& notification, Instant now,
                             bool isTest = false);
    /// One that has ended loses its notification.
    Result<void> save(const Message& message);
    Result<Message> find(std::int64_t id);
    Result<Notification> notification(std::int64_t id);
    /// Tests first, then oldest first.
    Result<std::vector<Message>> pending(std::string_view channel);
    /// For the channels that have any.
    Result<std::map<std::string, std::int64_t>> pendingCounts();

    Result<ChannelRecord> channel(std::string_view name);
    Result<void> saveChannel(std::string_view name, const ChannelRecord& record);

    /// Deletes some of the messages that ended before `time`. Gives how many.
    Result<std::int64_t> dropBefore(Instant time, std::int64_t most);

private:
    Result<std::vector<Message>> select(std::string_view clauses, Sqlite::Values values);

    Sqlite& m_database;
};

} // namespace penstock
