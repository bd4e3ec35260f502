#include "core/io/channel.h"
#include "core/net/form_query.h"
#include "plugins/counters/counter_engine.h"
#include "plugins/counters/serving/services.h"

#include <thread>

namespace penstock::counters {

using namespace std::chrono_literals;

namespace {

constexpr int workersPerCounter = 4;
constexpr std::size_t mostWaiting = 2000;
constexpr std::size_t mostCachedBytes = 64 << 20;

Duration cacheTimeOf(const Setting& entry, const std::string& question, const HttpFields& parameters) {
    static const std::map<std::string, Duration> byDefault{
        {"totals", 100ms}, {"series", 1s}, {"top", 2s}, {"funnel", 2s}};
    const std::string kind = question != "get"               ? question
                             : parameters.contains("window") ? "series"
                                                             : "totals";
    return byDefault.contains(kind) ? entry["cache"][kind].duration().value_or(byDefault.at(kind)) : 0ms;
}

/// One counter's threads, so that a store that hangs holds up no other. They end when it is destroyed.
class Desk {
public:
    using Work = std::move_only_function<void(Counter&)>;

    explicit Desk(const std::shared_ptr<Counter>& counter) {
        for (int worker = 0; worker < workersPerCounter; ++worker) {
            std::thread([counter, queue = m_queue] {
                while (auto work = queue->receive()) {
                    (*work)(*counter);
                }
            }).detach();
        }
    }
    Desk(Desk&&) = delete;
    ~Desk() { m_queue->close(); }

    void add(Work work) { m_queue->send(std::move(work)); }

private:
    std::shared_ptr<Channel<Work>> m_queue = std::make_shared<Channel<Work>>();
};

class QueryService final : public Service {
public:
    explicit QueryService(EventLoop& loop) : m_loop(loop) {}

    std::string_view root() const override { return "counters"; }

    void configure(std::shared_ptr<const ServiceSetup> setup) override {
        m_setup = std::move(setup);
        m_desks.clear();
        forgetAnswers();
    }

    std::expected<std::size_t, HttpResponse> screen(const HttpRequest& request,
                                                    const Caller* caller) override {
        const auto refusal = refusalOf(request, caller, Right::Read, *m_setup);
        return refusal ? std::expected<std::size_t, HttpResponse>(std::unexpect, *refusal) : 1024;
    }

    void answer(HttpRequest& request, const Caller* caller, const HttpReply& client) override {
        if (auto refusal = refusalOf(request, caller, Right::Read, *m_setup)) {
            client->reply(std::move(*refusal));
            return;
        }
        if (const auto cached = m_answers.find(request.rawTarget);
            cached != m_answers.end() && cached->second.expires > deadlineIn(0s)) {
            client->reply({200, cached->second.json});
            return;
        }
        if (m_waiting >= mostWaiting) {
            client->reply(errorResponse({Error::Kind::Refused, "too many queries are waiting"}, 429));
        } else if (const auto asked = ask(request, client); !asked) {
            client->reply(errorResponse(asked.error()));
        }
    }

    void addTo(ServingReport& /*report*/) override {}

private:
    struct Answer {
        std::string json;
        Deadline expires;
    };
    struct Asking {
        Deadline expires;
        std::vector<HttpReply> clients{};
    };

    Result<void> ask(HttpRequest& request, const HttpReply& client) {
        const std::string& name = request.path[2];
        if (!m_desks.contains(name)) {
            m_desks.try_emplace(name, TRY(openCounter(name, m_setup)));
        }
        ++m_waiting;
        // An answer is as old as the moment that it was asked for.
        auto& asking = m_askings[request.rawTarget];
        if (asking && asking->expires > deadlineIn(0s)) {
            asking->clients.push_back(client);
            return {};
        }
        readQueryAsForm(request);
        std::string question = request.path.size() > 3 ? request.path[3] : "get";
        asking = std::make_shared<Asking>(
            deadlineIn(cacheTimeOf(m_setup->file()["counters"][name], question, request.query)),
            std::vector{client});
        m_desks.at(name).add([this, asking, target = request.rawTarget, question = std::move(question),
                              parameters = std::move(request.query),
                              latest = deadlineIn(10s)](Counter& counter) mutable {
            auto json = deadlineIn(0s) < latest
                            ? counter.ask(question, std::move(parameters))
                            : fail(Error::Kind::Unreachable, "the store is too slow to answer");
            m_loop.post([this, asking = std::move(asking), target = std::move(target),
                         json = std::move(json)] { finish(target, asking, json); });
        });
        return {};
    }

    void finish(const std::string& target, const std::shared_ptr<Asking>& asking,
                const Result<std::string>& json) {
        m_waiting -= asking->clients.size();
        for (const HttpReply& client : asking->clients) {
            client->reply(json ? HttpResponse{200, *json} : errorResponse(json.error()));
        }
        if (const auto current = m_askings.find(target);
            current == m_askings.end() || current->second != asking) {
            return;
        }
        m_askings.erase(target);
        if (json && asking->expires > deadlineIn(0s)) {
            if (m_cachedBytes > mostCachedBytes) {
                forgetAnswers();
            }
            m_cachedBytes += target.size() + json->size() + sizeof(Answer) * 4;
            m_answers[target] = {*json, asking->expires};
        }
    }

    void forgetAnswers() {
        m_answers.clear();
        m_askings.clear();
        m_cachedBytes = 0;
    }

    EventLoop& m_loop;
    std::shared_ptr<const ServiceSetup> m_setup;
    std::map<std::string, Desk> m_desks;
    // Both by the request's target.
    std::unordered_map<std::string, Answer> m_answers;
    std::unordered_map<std::string, std::shared_ptr<Asking>> m_askings;
    std::size_t m_cachedBytes = 0;
    std::size_t m_waiting = 0;
};

} // namespace

std::shared_ptr<Service> createQueryService(EventLoop& loop) {
    return std::make_shared<QueryService>(loop);
}

} // namespace penstock::counters
