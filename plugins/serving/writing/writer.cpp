#include "plugins/serving/writing/writer.h"

#include "plugins/api/cache_generation.h"
#include "plugins/serving/reading/row_cache.h"
#include "plugins/serving/watching/keeper.h"

#include <ranges>

namespace penstock {

Writer::Writer(std::shared_ptr<const ServiceSetup> setup, ServedTable table,
               std::shared_ptr<CacheTrust> trust)
    : m_setup(std::move(setup)),
      m_table(std::move(table)),
      m_trust(std::move(trust)),
      m_thread(std::bind_front(&Writer::run, this)) {}

void Writer::add(Job job) {
    const std::scoped_lock lock(m_mutex);
    m_jobs.push_back(std::move(job));
    m_added.notify_one();
}

void Writer::run(const std::stop_token& stop) {
    std::unique_lock lock(m_mutex);
    while (m_added.wait(lock, stop, [&] { return !m_jobs.empty(); })) {
        auto jobs = std::exchange(m_jobs, {});
        lock.unlock();
        runTogether(std::move(jobs));
        lock.lock();
    }
}

Result<void> Writer::open() {
    if (m_isStale.exchange(false) || !m_session) {
        m_session.reset();
        m_session = TRY(WriteSession::open(*m_setup, m_table));
        // The master may be a new one. Until every keeper has looked again, reads may go to the former, which
        // would call a row written here missing.
        if (std::exchange(m_wasOpen, true) && m_session->failsOver()) {
            constexpr Duration timeForALook(300);
            std::this_thread::sleep_for(Keeper::interval + timeForALook);
        }
    }
    return {};
}

void Writer::runTogether(std::deque<Job> jobs) {
    // The first of a long queue must not wait for the last.
    constexpr std::chrono::milliseconds longestGroup(20);
    while (!jobs.empty()) {
        const auto opened = open();
        const Deadline groupEnd = deadlineIn(longestGroup);
        std::vector<std::pair<Done<Written>, Result<Written>>> group;
        for (; !jobs.empty() && (group.empty() || std::chrono::steady_clock::now() < groupEnd);
             jobs.pop_front()) {
            const Job& job = jobs.front();
            group.emplace_back(job.done,
                               !opened ? fail(Error::Kind::Unreachable, "{}", opened.error().message)
                               : std::chrono::steady_clock::now() >= job.deadline
                                   ? fail(Error::Kind::Unreachable, "earlier writes took all of its time")
                                   : job.work(*m_session, job.deadline));
        }
        const auto settled = opened ? m_session->settle(deadlineIn(m_table.timeout)) : opened;
        if (opened) {
            invalidate(m_session->takeTouched());
        }
        for (auto& [done, result] : group) {
            m_isStale = m_isStale || !settled || (!result && result.error().kind == Error::Kind::Unreachable);
            done(settled || !result ? std::move(result)
                                    : fail(Error::Kind::Unreachable, "{}", settled.error().message));
        }
    }
}

void Writer::invalidate(std::span<const std::string> keys) {
    if (!m_table.cache || keys.empty()) {
        return;
    }
    if (m_trust->isDown()) {
        m_trust->doubt();
    } else if (!removeEntries(keys)) {
        m_cache.reset();
        m_trust->noteFailure();
    }
}

Result<void> Writer::removeEntries(std::span<const std::string> keys) {
    const ServedTable entries = cacheTableOf(m_table);
    if (!m_cache) {
        m_cache = TRY(TRY(m_setup->connect(entries.store))->rowStore()->openForServing(entries));
    }
    for (const auto some : keys | std::views::chunk(1000)) {
        TRY(resultOf<void>([&](const auto& done) {
            m_cache->remove(some | std::views::transform(RowCache::entryKey) | std::ranges::to<std::vector>(),
                            deadlineIn(cacheTimeout), done);
        }));
    }
    return {};
}

} // namespace penstock
