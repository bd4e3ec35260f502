#include "plugins/serving/serving_service.h"

#include "core/model/text.h"
#include "core/net/form_query.h"
#include "plugins/serving/requests/request.h"

#include <ranges>

namespace penstock {
namespace {

using namespace std::chrono_literals;

template <typename T>
using OrRefusal = std::expected<T, HttpResponse>;

/// What a caller must be allowed.
enum class Right { Read, Inspect, Write };

struct Route {
    std::string_view method;
    std::string_view name; ///< What follows the table's name in the path.
    bool hasKey;
    Right right;
    requests::Operation* operation;
};

// clang-format off
constexpr auto routes = std::to_array<Route>({
    {"GET",    "rows",        true,  Right::Read,    requests::getRow},
    {"POST",   "get",         false, Right::Read,    requests::getRows},
    {"GET",    "rows",        false, Right::Read,    requests::scanRows},
    {"GET",    "count",       false, Right::Read,    requests::countRows},
    {"GET",    "versions",    true,  Right::Read,    requests::getVersions},
    {"POST",   "rows",        false, Right::Write,   requests::postRows},
    {"PUT",    "rows",        true,  Right::Write,   requests::putRow},
    {"PATCH",  "rows",        true,  Right::Write,   requests::patchRow},
    {"DELETE", "rows",        true,  Right::Write,   requests::deleteRow},
    {"GET",    "corrections", false, Right::Inspect, requests::listCorrected},
    {"GET",    "corrections", true,  Right::Inspect, requests::getCorrections},
    {"DELETE", "corrections", true,  Right::Write,   requests::releaseCorrections}});
// clang-format on

// Those that patterns cover are opened as they are asked for, and each takes threads and connections.
constexpr std::size_t mostUnnamedTables = 200;
constexpr auto unnamedTableLife = 10min;

std::unexpected<HttpResponse> refusal(int status, std::string message) {
    return std::unexpected(errorResponse(
        {status == 404 ? Error::Kind::NotFound : Error::Kind::Invalid, std::move(message)}, status));
}

// All that follows /v1/tables/TABLE/OPERATION/, so a key's slashes need no escaping.
std::optional<std::string> keyIn(std::string_view target) {
    std::string_view rest = target.substr(0, target.find('?'));
    for (int segment = 0; segment < 4; ++segment) {
        rest.remove_prefix(std::min(rest.find('/', rest.find_first_not_of('/')), rest.size()));
    }
    return rest.empty() ? std::nullopt : std::optional(percentDecoded(rest.substr(1)));
}

bool isUtf8(const std::string& text) {
    return std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; }) || validUtf8(text) == text;
}

class ServingService final : public Service {
public:
    explicit ServingService(EventLoop& loop) : m_loop(loop) {}

    std::string_view root() const override { return "tables"; }

    // Requests under way end on the tables that they began on.
    void configure(std::shared_ptr<const ServiceSetup> setup) override {
        m_setup = std::move(setup);
        m_named = m_setup->servedNames();
        auto former = std::exchange(m_tables, {});
        for (auto& [name, table] : former) {
            const auto settings = m_setup->servedTable(name);
            if (settings && m_setup->fingerprintOf(*settings) == table->fingerprint()) {
                m_tables[name] = std::move(table);
                continue;
            }
            if (settings) {
                open(*settings, table->meter());
            }
            m_retired.push_back(std::move(table));
        }
        for (const std::string& name : m_named) {
            if (const auto settings = m_setup->servedTable(name); settings && !m_tables.contains(name)) {
                open(*settings, std::make_shared<Meter>());
            }
        }
    }

    OrRefusal<std::size_t> screen(const HttpRequest& request, const Caller* caller) override {
        // Keys are parsed on the loop's thread, where a long parse would hold up all other requests.
        constexpr std::size_t bytesPerKey = 256;
        const auto target = aim(request, caller);
        if (!target) {
            return std::unexpected(target.error());
        }
        const auto& limits = target->table->settings().limits;
        return target->route->right == Right::Write
                   ? limits.bodyBytes
                   : std::min(limits.bodyBytes, (limits.batchRows + 1000) * bytesPerKey);
    }

    void answer(HttpRequest& http, const Caller* caller, const HttpReply& client) override {
        readQueryAsForm(http);
        auto target = aim(http, caller);
        if (!target) {
            client->reply(std::move(target.error()));
            return;
        }
        Table& table = *target->table;
        Request request{http, table, caller, table.admit(client, caller == nullptr, http.body.size()),
                        std::move(target->key)};
        request.take("family");
        if (const auto begun = request.exchange ? target->route->operation(request) : Result<void>();
            !begun) {
            table.fail(*request.exchange, begun.error());
        }
    }

    void addTo(ServingReport& report) override {
        std::erase_if(m_retired, [](const auto& table) { return table->isIdle(); });
        std::erase_if(m_tables, [&](const auto& entry) {
            return mayClose(*entry.second) && deadlineIn(-unnamedTableLife) > entry.second->lastUsed();
        });
        for (const auto& [name, table] : m_tables) {
            table->addTo(report);
        }
    }

private:
    struct Target {
        const Route* route;
        Table* table;
        std::string key;
    };

    OrRefusal<Target> aim(const HttpRequest& request, const Caller* caller) {
        auto key = keyIn(request.rawTarget);
        const std::string_view method = request.method == "HEAD" ? std::string_view("GET") : request.method;
        const auto isAtPath = [&](const Route& route) {
            return request.path.size() > 3 && route.name == request.path[3] &&
                   route.hasKey == key.has_value();
        };
        const auto* route = std::ranges::find_if(
            routes, [&](const Route& one) { return one.method == method && isAtPath(one); });
        if (route == routes.end()) {
            return caller == nullptr ? std::unexpected(unknownTokenResponse())
                                     : refusal(std::ranges::any_of(routes, isAtPath) ? 405 : 404,
                                               fmt::format("the API has no {} {}", printable(method),
                                                           shortened(request.target(), 200)));
        }
        auto table = find(request.path[2], route->right, caller);
        if (const auto family = request.query.find("family");
            table && family != request.query.end() && !family->second.empty()) {
            table = inFamily(**table, family->second, route->right, caller);
        }
        if (!table) {
            return std::unexpected(std::move(table.error()));
        }
        if ((key && !isUtf8(*key)) || !std::ranges::all_of(request.query | std::views::values, isUtf8)) {
            return refusal(400, "keys and parameters must be UTF-8");
        }
        return Target{route, *table, std::move(key).value_or("")};
    }

    // Nobody learns which tables there are beyond those that they may use.
    OrRefusal<Table*> find(const std::string& name, Right right, const Caller* caller) {
        const auto open = m_tables.find(name);
        const auto unopened =
            open == m_tables.end() ? std::optional(m_setup->servedTable(name)) : std::nullopt;
        const ServedTable* settings = !unopened   ? &open->second->settings()
                                      : *unopened ? &**unopened
                                                  : nullptr;
        if (right != Right::Read || settings == nullptr || !settings->isPublic) {
            if (caller == nullptr) {
                return std::unexpected(unknownTokenResponse());
            }
            if (!(right == Right::Write ? caller->mayWrite(name) : caller->mayRead(name))) {
                return refusal(403, fmt::format("the token {} may not {} {}", caller->name,
                                                right == Right::Write ? "write" : "read", excerpt(name)));
            }
        }
        if (settings == nullptr) {
            return refusal(404, fmt::format("no table {} is served", excerpt(name)));
        }
        if (right != Right::Read && !settings->isWritable) {
            return refusal(403, name + " is not `writable`");
        }
        if (unopened && !makeRoom()) {
            return refusal(429, "too many tables are in use at once");
        }
        return unopened ? &this->open(*settings, std::make_shared<Meter>()) : open->second.get();
    }

    // Another family of the same stored table has an entry of its own under `served`, and so its own rights.
    OrRefusal<Table*> inFamily(Table& table, const std::string& family, Right right, const Caller* caller) {
        const ServedTable& given = table.settings();
        if (family == given.family) {
            return &table;
        }
        for (const auto& [name, other] : m_tables) {
            const ServedTable& sibling = other->settings();
            if (sibling.store == given.store && sibling.storeName == given.storeName &&
                sibling.family == family) {
                return find(name, right, caller);
            }
        }
        return refusal(
            400, fmt::format("no entry under `served` has the family {} of {}", excerpt(family), given.name));
    }

    Table& open(ServedTable settings, std::shared_ptr<Meter> meter) {
        auto& table = m_tables[settings.name];
        const bool isNamed = std::ranges::contains(m_named, settings.name);
        table = std::make_unique<Table>(m_loop, m_setup, std::move(settings), isNamed, std::move(meter));
        return *table;
    }

    bool mayClose(const Table& table) const {
        return table.isIdle() && !std::ranges::contains(m_named, table.settings().name);
    }

    bool makeRoom() {
        if (m_tables.size() < m_named.size() + mostUnnamedTables) {
            return true;
        }
        auto closable =
            m_tables | std::views::filter([&](const auto& entry) { return mayClose(*entry.second); });
        const auto stalest = std::ranges::min_element(
            closable, {}, [](const auto& entry) { return entry.second->lastUsed(); });
        if (stalest == closable.end()) {
            return false;
        }
        m_tables.erase(stalest.base());
        return true;
    }

    EventLoop& m_loop;
    std::shared_ptr<const ServiceSetup> m_setup;
    std::vector<std::string> m_named;
    std::map<std::string, std::unique_ptr<Table>> m_tables;
    std::vector<std::unique_ptr<Table>> m_retired;
};

} // namespace

std::shared_ptr<Service> createServingService(EventLoop& loop) {
    return std::make_shared<ServingService>(loop);
}

} // namespace penstock
