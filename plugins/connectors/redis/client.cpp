#include "plugins/connectors/redis/client.h"

#include "core/model/text.h"

#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>

#include <deque>
#include <set>
#include <thread>

namespace penstock {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using ErrorCode = boost::system::error_code;

constexpr std::chrono::seconds connectTimeout(5);

struct Call {
    std::shared_ptr<const RedisCommands> commands;
    Deadline deadline;
    Done<RedisReplies> done;
    RedisReplies replies{};
};

/// One attempt at a connection. Handlers keep it alive, and do nothing once it is no longer the current one.
struct Link {
    explicit Link(asio::io_context& io) : resolver(io), socket(io) {}

    tcp::resolver resolver;
    tcp::socket socket;
    std::unique_ptr<redisReader, decltype(&redisReaderFree)> reader{redisReaderCreate(), redisReaderFree};
    std::array<char, 64 << 10> input{};
    std::size_t sentCalls = 0; ///< From the front of the queue.
    bool isConnected = false;
    bool isWriting = false;
    /// Until the greeting is answered nothing else is sent: after a failed SELECT, it would reach the wrong
    /// database.
    bool isGreeted = false;
};

// Its first word is a code, such as OOM. The rest may repeat the command's arguments.
Failure errorReply(std::string_view address, std::string_view text) {
    const auto code = text.substr(0, text.find(' '));
    const bool isInTransition =
        code == "READONLY" || code == "UNBLOCKED" || code == "LOADING" || code == "MASTERDOWN";
    return Failure({isInTransition ? Error::Kind::Unreachable : Error::Kind::Failed,
                    fmt::format("Redis at {} answered: {}", address, text),
                    fmt::format("Redis at {} answered {}", address, code)});
}

} // namespace

class RedisClient::Loop {
public:
    explicit Loop(RedisServer server) : m_server(std::move(server)), m_thread([this] { m_io.run(); }) {}
    Loop(Loop&&) = delete;

    ~Loop() {
        asio::post(m_io, [this] { drop({Error::Kind::Cancelled, "cancelled"}); });
        m_work.reset();
    }

    void send(Call call) {
        asio::post(m_io, [this, call = std::move(call)]() mutable {
            watch(call.deadline);
            m_calls.push_back(std::move(call));
            if (m_link) {
                write();
            } else {
                connect();
            }
        });
    }

private:
    // Wraps a handler so that it runs only on success, and only while its link is the current one.
    template <typename Handler>
    auto onLink(const Handler& handler) {
        return [this, link = m_link, handler](const ErrorCode& error, const auto&... results) -> void {
            if (link == m_link && error) {
                drop(unreachable(error == asio::error::eof ? "it closed the connection" : error.message()));
            } else if (link == m_link) {
                handler(results...);
            }
        };
    }

    void connect() {
        m_link = std::make_shared<Link>(m_io);
        ++m_connections;
        m_calls.push_front(greeting());
        watch(m_calls.front().deadline);
        const auto colon = m_server.address.rfind(':');
        const std::string host = replaceAll(replaceAll(m_server.address.substr(0, colon), "[", ""), "]", "");
        const auto connected = onLink([this](const tcp::endpoint&) {
            ErrorCode ignored;
            std::ignore = m_link->socket.set_option(tcp::no_delay(true), ignored);
            m_link->isConnected = true;
            read();
            write();
        });
        m_link->resolver.async_resolve(
            host, m_server.address.substr(colon + 1),
            onLink([this, connected](const tcp::resolver::results_type& endpoints) {
                asio::async_connect(m_link->socket, endpoints, connected);
            }));
    }

    Call greeting() {
        auto commands = std::make_shared<RedisCommands>();
        if (m_server.password && m_server.user.empty()) {
            commands->add({"AUTH", *m_server.password});
        } else if (m_server.password) {
            commands->add({"AUTH", m_server.user, *m_server.password});
        }
        if (m_server.database != 0) {
            commands->add({"SELECT", std::to_string(m_server.database)});
        }
        commands->add({"PING"});
        return {
            commands, deadlineIn(connectTimeout), [this, link = m_link](const Result<RedisReplies>& replies) {
                link->isGreeted = replies.has_value();
                if (!replies && link == m_link) {
                    const Error& error = replies.error();
                    drop({error.kind == Error::Kind::Failed ? m_server.refusalKind : Error::Kind::Unreachable,
                          error.message, error.redacted});
                }
            }};
    }

    void write() {
        const std::size_t sendable = m_link->isGreeted ? m_calls.size() : 1;
        if (m_link->isWriting || !m_link->isConnected || m_link->sentCalls >= sendable) {
            return;
        }
        std::vector<std::shared_ptr<const RedisCommands>> held;
        std::vector<asio::const_buffer> buffers;
        for (; m_link->sentCalls < sendable; ++m_link->sentCalls) {
            buffers.push_back(asio::buffer(held.emplace_back(m_calls[m_link->sentCalls].commands)->bytes()));
        }
        m_link->isWriting = true;
        const auto asMuchAsFits = [](const ErrorCode& error, std::size_t) { return error ? 0 : SIZE_MAX; };
        asio::async_write(m_link->socket, buffers, asMuchAsFits, onLink([this, held](std::size_t) {
                              m_link->isWriting = false;
                              write();
                          }));
    }

    void read() {
        m_link->socket.async_read_some(asio::buffer(m_link->input), onLink([this](std::size_t size) {
                                           redisReaderFeed(m_link->reader.get(), m_link->input.data(), size);
                                           takeReplies();
                                       }));
    }

    void takeReplies() {
        while (m_link) {
            void* parsed = nullptr;
            const bool isValid = redisReaderGetReply(m_link->reader.get(), &parsed) == REDIS_OK;
            std::unique_ptr<redisReply, RedisReplies::Free> reply(static_cast<redisReply*>(parsed));
            if (!isValid || (reply && m_link->sentCalls == 0)) {
                drop(unreachable("what answers there does not speak Redis's protocol"));
            } else if (!reply) {
                read();
                write();
                return;
            } else {
                Call& call = m_calls.front();
                call.replies.list.push_back(std::move(reply));
                if (call.replies.list.size() == call.commands->count()) {
                    finishFirstCall();
                }
            }
        }
    }

    void finishFirstCall() {
        Call call = std::move(m_calls.front());
        m_calls.pop_front();
        --m_link->sentCalls;
        m_deadlines.erase(m_deadlines.find(call.deadline));
        for (const auto& reply : call.replies.list) {
            if (reply->type == REDIS_REPLY_ERROR) {
                call.done(errorReply(m_server.address, printable({reply->str, reply->len})));
                return;
            }
        }
        call.replies.connection = m_connections;
        call.done(std::move(call.replies));
    }

    void watch(Deadline deadline) {
        const auto added = m_deadlines.insert(deadline);
        if (added == m_deadlines.begin()) {
            armTimer();
        }
    }

    void armTimer() {
        m_timer.expires_at(*m_deadlines.begin());
        m_timer.async_wait([this](const ErrorCode& error) {
            if (error || m_deadlines.empty()) {
                return;
            }
            if (*m_deadlines.begin() <= std::chrono::steady_clock::now()) {
                drop(unreachable("it did not answer in time"));
            } else {
                armTimer();
            }
        });
    }

    Error unreachable(std::string_view reason) const {
        return {Error::Kind::Unreachable,
                fmt::format("cannot reach Redis at {}: {}", m_server.address, reason)};
    }

    void drop(const Error& error) {
        if (const auto link = std::exchange(m_link, nullptr)) {
            ErrorCode ignored;
            link->resolver.cancel();
            std::ignore = link->socket.close(ignored);
        }
        m_timer.cancel();
        m_deadlines.clear();
        for (const Call& call : std::exchange(m_calls, {})) {
            call.done(Failure(error));
        }
    }

    RedisServer m_server;
    asio::io_context m_io{1};
    asio::executor_work_guard<asio::io_context::executor_type> m_work{m_io.get_executor()};
    asio::steady_timer m_timer{m_io};
    std::shared_ptr<Link> m_link;
    std::int64_t m_connections = 0;
    std::deque<Call> m_calls;
    std::multiset<Deadline> m_deadlines;
    std::jthread m_thread; ///< Last, so that it is joined before the rest is destroyed.
};

RedisClient::RedisClient(RedisServer server)
    : m_address(server.address), m_loop(std::make_unique<Loop>(std::move(server))) {}

RedisClient::~RedisClient() = default;

void RedisClient::send(RedisCommands commands, Deadline deadline, Done<RedisReplies> done) {
    if (commands.count() == 0) {
        commands.add({"PING"});
    }
    m_loop->send({std::make_shared<const RedisCommands>(std::move(commands)), deadline, std::move(done)});
}

Result<RedisReplies> RedisClient::call(std::initializer_list<std::string_view> command, Deadline deadline) {
    RedisCommands commands;
    commands.add(command);
    return resultOf<RedisReplies>([&](auto done) { send(std::move(commands), deadline, std::move(done)); });
}

} // namespace penstock
