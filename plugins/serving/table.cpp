#include "plugins/serving/table.h"

#include "core/model/limit.h"
#include "core/model/log.h"
#include "core/model/text.h"

#include <cmath>

namespace penstock {

using namespace std::chrono_literals;

namespace {

Deadline now() {
    return std::chrono::steady_clock::now();
}

std::string textForAlerts(const Error& error) {
    return error.kind == Error::Kind::Unreachable || error.kind == Error::Kind::NotFound ? error.message
                                                                                         : error.redacted;
}

} // namespace

Table::Table(EventLoop& loop, const std::shared_ptr<const ServiceSetup>& setup, ServedTable settings,
             bool isNamed, std::shared_ptr<Meter> meter)
    : m_settings(std::move(settings)),
      m_fingerprint(setup->fingerprintOf(m_settings)),
      m_mostUnanswered(m_settings.options["limits"]["pending"].integer().value_or(2000)),
      m_meter(std::move(meter)),
      m_mailbox(loop, m_life),
      m_reader(loop, m_mailbox,
               [this](std::vector<std::string> keys, Done<RowTable::Values> done) {
                   m_cache ? m_cache->fetch(std::move(keys), std::move(done))
                           : readStore(std::move(keys), std::move(done));
               }),
      m_clock(loop, [this] { expireExchanges(); }) {
    if (m_settings.cache) {
        m_cache.emplace(RowCache::Parts{m_mailbox, *m_settings.cache, *m_trust, m_meter->traffic(),
                                        std::bind_front(&Table::readStore, this),
                                        [this] { m_keeper->nudge(); }});
    }
    if (m_settings.isWritable) {
        m_writer = sharedWithoutWaiting(std::make_unique<Writer>(setup, m_settings, m_trust));
    }
    // A job of nothing makes the connections, so that the first write does not wait for them.
    if (m_writer && isNamed) {
        m_writer->add({[](WriteSession&, Deadline) { return Written(); }, deadlineIn(m_settings.timeout),
                       [](const auto&) {}});
    }
    // A mere read must not leave marks for whatever names a pattern covers.
    m_keeper = sharedWithoutWaiting(std::make_unique<Keeper>(Keeper::Order{
        setup, m_settings, isNamed, m_trust, [this, mailbox = m_mailbox](Standing standing) {
            mailbox.post([this, standing = std::move(standing)] mutable { take(std::move(standing)); });
        }}));
}

ExchangePtr Table::admit(const HttpReply& client, bool isAnonymous, std::size_t bodyBytes) {
    // A SQL store changes rows one by one.
    constexpr std::size_t bytesPerMs = 50;
    m_lastUsed = now();
    if (m_unanswered >= m_mostUnanswered) {
        m_meter->countRequest(429, {});
        client->reply(errorResponse(
            {Error::Kind::Refused, fmt::format("{} has {} waiting already; try again soon", m_settings.name,
                                               counted(static_cast<std::int64_t>(m_unanswered), "request"))},
            429));
        return nullptr;
    }
    while (!m_exchanges.empty() && !m_exchanges.front()->client) {
        m_exchanges.pop_front();
    }
    ++m_unanswered;
    if (!std::exchange(m_isClockSet, true)) {
        m_clock.start(m_settings.timeout);
    }
    return m_exchanges.emplace_back(std::make_shared<Exchange>(
        client, m_lastUsed, m_lastUsed + m_settings.timeout + Duration(bodyBytes / bytesPerMs), isAnonymous));
}

void Table::answer(Exchange& exchange, HttpResponse response) {
    if (const HttpReply client = std::exchange(exchange.client, nullptr)) {
        --m_unanswered;
        m_meter->countRequest(response.status, now() - exchange.arrived);
        client->reply(std::move(response));
    }
}

void Table::fail(Exchange& exchange, const Error& error) {
    if (error.kind == Error::Kind::Invalid || error.kind == Error::Kind::Refused) {
        answer(exchange, errorResponse(error, error.kind == Error::Kind::Invalid ? 400 : 413));
        return;
    }
    // The message may say where the store is.
    answer(exchange,
           errorResponse({Error::Kind::Unreachable,
                          exchange.isAnonymous ? fmt::format("{} cannot be read just now", m_settings.name)
                                               : error.message}));
}

void Table::expireExchanges() {
    // Whatever is admitted from now on is due later than this.
    Deadline next = deadlineIn(m_settings.timeout);
    for (const ExchangePtr& exchange : m_exchanges) {
        if (exchange->client && exchange->deadline <= now()) {
            fail(*exchange,
                 {Error::Kind::Unreachable, fmt::format("{} did not answer within {}", m_settings.store,
                                                        formatDuration(std::chrono::round<Duration>(
                                                            exchange->deadline - exchange->arrived)))});
        }
        next = exchange->client ? std::min(next, exchange->deadline) : next;
    }
    std::erase_if(m_exchanges, [](const ExchangePtr& exchange) { return !exchange->client; });
    m_isClockSet = !m_exchanges.empty();
    if (m_isClockSet) {
        m_clock.start(std::chrono::ceil<Duration>(next - now()));
    }
}

void Table::withRows(std::move_only_function<void(const Result<std::shared_ptr<RowTable>>&)> use) {
    if (!m_standing) {
        m_awaitingRows.push_back(std::move(use));
    } else if (m_standing->rows) {
        use(m_standing->rows);
    } else {
        m_keeper->nudge();
        use(penstock::fail(Error::Kind::Unreachable, "{}", m_standing->storeError.value().message));
    }
}

void Table::readStore(std::vector<std::string> keys, Done<RowTable::Values> done) {
    withRows([this, keys = std::move(keys),
              done = std::move(done)](const Result<std::shared_ptr<RowTable>>& rows) mutable {
        // Holding `rows` lets its calls end, though the keeper may have opened the table anew.
        auto take = m_mailbox.done<RowTable::Values>(
            [this, rows, done = std::move(done)](Result<RowTable::Values> values) {
                if (!values) {
                    m_keeper->nudge();
                } else if (std::ranges::any_of(*values, &std::optional<std::string>::has_value)) {
                    m_keeper->noteRows();
                }
                done(std::move(values));
            });
        if (rows) {
            (*rows)->get(std::move(keys), deadlineIn(m_settings.timeout), std::move(take));
        } else {
            take(Failure(rows.error()));
        }
    });
}

void Table::take(Standing standing) {
    const Standing before = m_standing.value_or(Standing());
    if (standing.storeError.has_value() != before.storeError.has_value()) {
        log::warning("{}: {}", m_settings.name,
                     standing.storeError ? standing.storeError->message : "its store answers again");
    }
    if (standing.cacheError.has_value() != before.cacheError.has_value()) {
        log::warning("{}: {}", m_settings.name,
                     standing.cacheError ? "reading without the cache: " + standing.cacheError->message
                                         : "its cache answers again");
    }
    if (standing.hasLostRows != before.hasLostRows) {
        log::warning("{}: {}", m_settings.name,
                     standing.hasLostRows ? "its store has lost rows" : "it is whole again");
    }
    m_storeSeen = standing.storeError ? m_storeSeen : now();
    m_cacheSeen = standing.cacheError ? m_cacheSeen : now();
    if (m_writer && before.rows && standing.rows != before.rows) {
        m_writer->reopen();
    }
    if (m_cache) {
        m_cache->use(standing.cache);
    }
    m_standing = std::move(standing);
    for (auto& use : std::exchange(m_awaitingRows, {})) {
        withRows(std::move(use));
    }
}

void Table::addTo(ServingReport& report) {
    // A failover or a restart is over sooner.
    constexpr auto patience = 5s;
    const std::string& name = m_settings.name;
    const Standing standing = m_standing.value_or(Standing());
    TableReport& figures = report.tables.emplace_back(
        TableReport{name, m_settings.store, m_settings.cache ? m_settings.cache->connection : "",
                    !m_standing            ? "opening"
                    : standing.storeError  ? "unreachable"
                    : standing.hasLostRows ? "lost"
                                           : "ok"});
    m_meter->describe(figures);
    if (standing.storeError && standing.storeError->kind != Error::Kind::NotFound &&
        now() - m_storeSeen >= patience) {
        report.problems.push_back({AlertKind::StoreUnreachable, name,
                                   fmt::format("{} cannot be served from {}", name, m_settings.store),
                                   textForAlerts(*standing.storeError)});
    }
    if (standing.looksWithoutCluster > 1 && !standing.storeError) {
        report.problems.push_back(
            {AlertKind::ClusterFailover, name,
             fmt::format("reads of {} have failed over from cluster {}", name, m_settings.cluster),
             textForAlerts(*standing.clusterError) +
                 "\nWrites and loads fail until it is back, or `penstock switch` moves the table."});
    }
    if (standing.hasLostRows) {
        const bool isCopy = !m_settings.cluster.empty();
        report.problems.push_back(
            {AlertKind::RowsLost, name,
             fmt::format("{} {} rows of {}", m_settings.store, isCopy ? "may lack" : "has lost", name),
             fmt::format("{}. A key that it lacks now gets 503, until a sync has loaded the table again or "
                         "someone runs `penstock vouch {}`.",
                         isCopy ? "The cluster that it is read from got the table later than the other"
                                : "It was restarted, flushed or short of memory",
                         name)});
    }
    if (standing.cacheError && now() - m_cacheSeen >= patience) {
        report.problems.push_back({AlertKind::CacheUnreachable, name,
                                   fmt::format("{} is served without its cache {}", name, figures.cache),
                                   textForAlerts(*standing.cacheError)});
    }
    addTrafficProblems(figures, report);
}

void Table::addTrafficProblems(const TableReport& figures, ServingReport& report) const {
    constexpr std::int64_t fewest = 100;
    const Setting& limits = m_settings.options["alert"];
    const Traffic& recent = figures.recent;
    const auto add = [&](AlertKind kind, const std::string& what) {
        report.problems.push_back({kind, figures.name, fmt::format("{}: {}", figures.name, what)});
    };
    const Duration slow = limits["p99"].duration().value_or(m_settings.timeout / 4);
    if (recent.requests() >= fewest && std::chrono::duration<double>(recent.percentile(0.99)) > slow) {
        add(AlertKind::ServingSlow, "over 1% of requests take longer than " + formatDuration(slow));
    }
    const auto asked = recent.cacheHits + recent.cacheMisses;
    if (const auto least = Limit::parse(limits["hit_rate"].text);
        least && asked >= fewest && std::is_lt(least->compare(recent.cacheHits, asked))) {
        add(AlertKind::CacheHitsLow, fmt::format("its cache answers under {} of reads", least->text()));
    }
    const auto hottest =
        figures.hotKeys.empty()
            ? 0
            : std::llround(figures.hotKeys.front().share * static_cast<double>(recent.keysRead));
    if (const auto most = Limit::parse(limits["hot_key"].text);
        most && recent.keysRead >= fewest && most->isExceededBy(hottest, recent.keysRead)) {
        add(AlertKind::HotKey,
            fmt::format("one key takes over {} of reads; the Serving page names it", most->text()));
    }
}

} // namespace penstock
