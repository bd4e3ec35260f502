#include "core/data/value_codec.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace penstock {

void ValueCodec::stir(const ArrowArray& array, std::span<std::uint64_t> hashes) const {
    // The same bytes are another text in another type, or at another scale.
    const std::uint64_t type = (static_cast<std::uint64_t>(m_type) + 1 + (m_parameter << 8)) * XXH_PRIME64_1;
    const auto eachRow = [&](auto bytesOf) {
        for (std::int64_t row = 0; row < std::ssize(hashes); ++row) {
            std::uint64_t& hash = hashes[row];
            if (isNull(array, row)) {
                hash = XXH3_64bits_withSeed("", 0, hash);
            } else {
                const std::string_view value = bytesOf(row);
                hash = XXH3_64bits_withSeed(value.data(), value.size(), hash ^ type);
            }
        }
    };
    const auto ofWidth = [&]<std::size_t Width> {
        const auto* values = static_cast<const char*>(array.buffers[1]);
        eachRow(
            [&](std::int64_t row) { return std::string_view(values + (array.offset + row) * Width, Width); });
    };
    switch (m_type) {
    case Type::Int32:
    case Type::Float:
    case Type::Date:
        ofWidth.operator()<4>();
        break;
    case Type::Int64:
    case Type::UInt64:
    case Type::Double:
    case Type::Timestamp:
    case Type::UtcTimestamp:
        ofWidth.operator()<8>();
        break;
    case Type::Decimal:
        ofWidth.operator()<16>();
        break;
    case Type::String:
    case Type::Binary:
        eachRow([&](std::int64_t row) { return bytes(array, row); });
        break;
    default:
        TextBuffer text;
        eachRow([&](std::int64_t row) {
            text.clear();
            appendText(array, row, text);
            return text.view();
        });
    }
}

} // namespace penstock
