#include "plugins/api/call_queue.h"
#include "plugins/counters/logs/intake_log.h"
#include "plugins/counters/serving/posted_events.h"
#include "plugins/counters/serving/services.h"

#include <algorithm>
#include <ranges>

namespace penstock::counters {
namespace {

constexpr std::size_t largestBody = 16 << 20;
constexpr std::size_t mostWaitingBytes = 256 << 20;

struct Post {
    std::string body;
    std::string idempotencyKey;
    HttpReply client;
    HttpResponse response{};
};

/// One counter's log. The posts that come during a write share the next.
struct Inlet {
    std::vector<Post> waiting;
    bool isWriting = false;
    std::optional<IntakeLog> log; ///< For the queue's thread.
    CallQueue queue;
};

Result<void> append(Inlet& inlet, const CounterSettings& settings, std::span<Post> posts) {
    std::vector<IntakeLog::Request> requests;
    std::vector<Post*> valid;
    for (Post& post : posts) {
        if (auto lines = postedLines(post.body, settings, currentInstant())) {
            post.response = {200, fmt::format(R"({{"accepted":{}}})", std::ranges::count(*lines, '\n'))};
            requests.emplace_back(std::move(*lines), post.idempotencyKey);
            valid.push_back(&post);
        } else {
            post.response = errorResponse(lines.error());
        }
    }
    if (!inlet.log) {
        inlet.log = TRY(IntakeLog::open(settings.folder));
    }
    const auto outcomes = TRY(inlet.log->append(requests, currentInstant()));
    for (const auto& [post, outcome] : std::views::zip(valid, outcomes)) {
        if (outcome == IntakeLog::Outcome::KeyIsTaken) {
            post->response = errorResponse(
                {Error::Kind::Invalid, "this Idempotency-Key came with other events before"}, 422);
        }
    }
    return {};
}

class IntakeService final : public Service {
public:
    explicit IntakeService(EventLoop& loop) : m_loop(loop) {}

    std::string_view root() const override { return "events"; }
    void configure(std::shared_ptr<const ServiceSetup> setup) override { m_setup = std::move(setup); }

    std::expected<std::size_t, HttpResponse> screen(const HttpRequest& request,
                                                    const Caller* caller) override {
        if (auto refusal = refusalOf(request, caller, Right::Write, *m_setup)) {
            return std::unexpected(std::move(*refusal));
        }
        if (m_waitingBytes >= mostWaitingBytes) {
            return std::unexpected(
                errorResponse({Error::Kind::Refused, "too many events are waiting for the disk"}, 429));
        }
        return largestBody;
    }

    void answer(HttpRequest& request, const Caller* caller, const HttpReply& client) override {
        if (auto admitted = screen(request, caller); !admitted) {
            client->reply(std::move(admitted.error()));
            return;
        }
        auto settings = CounterSettings::of(request.path[2], *m_setup);
        if (!settings) {
            client->reply(errorResponse(settings.error()));
            return;
        }
        m_waitingBytes += request.body.size();
        Inlet& inlet = m_inlets[settings->name];
        inlet.waiting.push_back({std::move(request.body), request.header("idempotency-key"), client});
        write(inlet, std::move(*settings));
    }

    void addTo(ServingReport& /*report*/) override {}

private:
    void write(Inlet& inlet, CounterSettings settings) {
        if (inlet.waiting.empty() || std::exchange(inlet.isWriting, true)) {
            return;
        }
        inlet.queue.add(
            [this, &inlet, settings = std::move(settings), posts = std::exchange(inlet.waiting, {})] mutable {
                const auto written = append(inlet, settings, posts);
                m_loop.post([this, &inlet, settings = std::move(settings), posts = std::move(posts),
                             written] mutable {
                    for (Post& post : posts) {
                        m_waitingBytes -= post.body.size();
                        post.client->reply(written || post.response.status != 200
                                               ? std::move(post.response)
                                               : errorResponse(written.error(), 503));
                    }
                    inlet.isWriting = false;
                    write(inlet, CounterSettings::of(settings.name, *m_setup).value_or(settings));
                });
            });
    }

    EventLoop& m_loop;
    std::shared_ptr<const ServiceSetup> m_setup;
    std::map<std::string, Inlet> m_inlets;
    std::size_t m_waitingBytes = 0;
};

} // namespace

std::shared_ptr<Service> createIntakeService(EventLoop& loop) {
    return std::make_shared<IntakeService>(loop);
}

} // namespace penstock::counters
