#pragma once

#include "core/model/alert.h"
#include "plugins/api/row_store.h"

namespace penstock {

/// A server's answer to INFO. A field that it lacks is empty, or 0.
class ServerInfo {
public:
    explicit ServerInfo(std::string_view text);

    std::string_view text(std::string_view name) const;
    double number(std::string_view name) const;
    /// What an operator watches.
    Figures figures() const;
    /// Needs the answer to `INFO all`. Those of several servers may be joined.
    RowTable::State state(std::int64_t database) const;

private:
    std::map<std::string, std::string, std::less<>> m_fields;
};

} // namespace penstock
