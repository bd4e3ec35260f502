#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>

namespace penstock {

/// A bounded queue between threads.
template <typename T>
class Channel {
public:
    explicit Channel(std::size_t capacity = SIZE_MAX) : m_capacity(capacity) {}

    /// Waits for room. False, and the item is dropped, once the channel is closed.
    bool send(T item) {
        std::unique_lock lock(m_mutex);
        m_changed.wait(lock, [&] { return m_closed || m_items.size() < m_capacity; });
        if (m_closed) {
            return false;
        }
        m_items.push_back(std::move(item));
        lock.unlock();
        m_changed.notify_all();
        return true;
    }

    /// Waits for an item. Nothing once the channel is closed and drained.
    std::optional<T> receive() {
        std::unique_lock lock(m_mutex);
        m_changed.wait(lock, [&] { return m_closed || !m_items.empty(); });
        if (m_items.empty()) {
            return std::nullopt;
        }
        std::optional<T> item(std::move(m_items.front()));
        m_items.pop_front();
        lock.unlock();
        m_changed.notify_all();
        return item;
    }

    /// Either side may close, to say that it is done.
    void close() {
        const std::scoped_lock lock(m_mutex);
        m_closed = true;
        m_changed.notify_all();
    }

private:
    std::size_t m_capacity;
    std::mutex m_mutex;
    std::condition_variable m_changed;
    std::deque<T> m_items;
    bool m_closed = false;
};

} // namespace penstock
