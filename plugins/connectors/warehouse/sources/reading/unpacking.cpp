#include "plugins/connectors/warehouse/sources/reading/unpacking.h"

#include <zlib.h>

#include <algorithm>
#include <bzlib.h>
#include <lz4.h>
#include <snappy-c.h>
#include <zstd.h>

namespace penstock {
namespace {

struct Packed {
    std::unique_ptr<ByteInput> bytes;
    std::string_view name;
    std::string_view codec;

    Failure cutShort() const {
        return fitForAlerts(fail("{} is cut short: its {} data has no end", name, codec));
    }
    Failure damaged(std::string_view reason) const {
        return fitForAlerts(fail("{} is not sound {} data: {}", name, codec, reason));
    }
};

// One stream after another. The libraries' own file readers take a damaged later one for the end of the file.
class StreamInput : public ByteInput {
public:
    explicit StreamInput(Packed packed) : m_packed(std::move(packed)) {}
    StreamInput(StreamInput&&) = delete;

    Result<std::size_t> read(std::span<char> buffer) final {
        std::span<char> room = buffer;
        while (!room.empty()) {
            if (m_unread.empty()) {
                m_unread = std::span(m_input).first(TRY(m_packed.bytes->read(m_input)));
            }
            if (m_isBetweenStreams && m_unread.empty()) {
                break;
            }
            const std::size_t before = m_unread.size() + room.size();
            m_isBetweenStreams = TRY(step(m_unread, room));
            if (!m_isBetweenStreams && m_unread.size() + room.size() == before) {
                return m_packed.cutShort();
            }
        }
        return buffer.size() - room.size();
    }

protected:
    /// Moves both past what it used, and says whether a stream has ended.
    virtual Result<bool> step(std::span<char>& input, std::span<char>& room) = 0;
    Failure damaged(std::string_view reason) const { return m_packed.damaged(reason); }

private:
    Packed m_packed;
    std::vector<char> m_input = std::vector<char>(128 << 10);
    std::span<char> m_unread;
    bool m_isBetweenStreams = false;
};

// zlib and bzip2 have structs of one shape.
template <typename Stream, typename Call>
int advance(Stream& stream, std::span<char>& input, std::span<char>& room, Call call) {
    stream.next_in = reinterpret_cast<decltype(stream.next_in)>(input.data());
    stream.avail_in = input.size();
    stream.next_out = reinterpret_cast<decltype(stream.next_out)>(room.data());
    stream.avail_out = room.size();
    const int status = call(&stream);
    input = input.last(stream.avail_in);
    room = room.last(stream.avail_out);
    return status;
}

class ZlibInput final : public StreamInput {
public:
    ZlibInput(Packed packed, bool isGzip) : StreamInput(std::move(packed)) {
        constexpr int gzipOnly = 16;
        inflateInit2(&m_stream, MAX_WBITS + (isGzip ? gzipOnly : 0));
    }
    ~ZlibInput() override { inflateEnd(&m_stream); }

private:
    Result<bool> step(std::span<char>& input, std::span<char>& room) override {
        const int status = advance(m_stream, input, room, [](z_stream* s) { return inflate(s, Z_NO_FLUSH); });
        if (status == Z_STREAM_END) {
            inflateReset(&m_stream);
        } else if (status != Z_OK && status != Z_BUF_ERROR) {
            return damaged(m_stream.msg != nullptr ? m_stream.msg : zError(status));
        }
        return status == Z_STREAM_END;
    }

    z_stream m_stream{};
};

class Bzip2Input final : public StreamInput {
public:
    explicit Bzip2Input(Packed packed) : StreamInput(std::move(packed)) {
        BZ2_bzDecompressInit(&m_stream, 0, 0);
    }
    ~Bzip2Input() override { BZ2_bzDecompressEnd(&m_stream); }

private:
    Result<bool> step(std::span<char>& input, std::span<char>& room) override {
        const int status = advance(m_stream, input, room, BZ2_bzDecompress);
        if (status == BZ_STREAM_END) {
            BZ2_bzDecompressEnd(&m_stream);
            BZ2_bzDecompressInit(&m_stream, 0, 0);
        } else if (status != BZ_OK) {
            return damaged(status == BZ_DATA_ERROR_MAGIC ? "its header is wrong" : "a block is damaged");
        }
        return status == BZ_STREAM_END;
    }

    bz_stream m_stream{};
};

class ZstdInput final : public StreamInput {
public:
    using StreamInput::StreamInput;

private:
    Result<bool> step(std::span<char>& input, std::span<char>& room) override {
        ZSTD_inBuffer from{input.data(), input.size(), 0};
        ZSTD_outBuffer to{room.data(), room.size(), 0};
        const std::size_t status = ZSTD_decompressStream(m_context.get(), &to, &from);
        if (ZSTD_isError(status) != 0) {
            return damaged(ZSTD_getErrorName(status));
        }
        input = input.subspan(from.pos);
        room = room.subspan(to.pos);
        return status == 0;
    }

    std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> m_context{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

std::optional<std::size_t> unpackSnappy(std::span<const char> chunk, std::span<char> room) {
    std::size_t size = room.size();
    const auto status = snappy_uncompress(chunk.data(), chunk.size(), room.data(), &size);
    return status == SNAPPY_OK ? std::optional(size) : std::nullopt;
}

std::optional<std::size_t> unpackLz4(std::span<const char> chunk, std::span<char> room) {
    const int size = LZ4_decompress_safe(chunk.data(), room.data(), chunk.size(), room.size());
    return size >= 0 ? std::optional<std::size_t>(size) : std::nullopt;
}

// Hadoop's framing: a block is its unpacked size, then chunks, each after its packed size.
class HadoopBlockInput final : public ByteInput {
public:
    using Unpack = decltype(&unpackSnappy);

    HadoopBlockInput(Packed packed, Unpack unpack) : m_packed(std::move(packed)), m_unpack(unpack) {}

    Result<std::size_t> read(std::span<char> buffer) override {
        while (m_unread.empty()) {
            const auto size = TRY(readSize());
            if (!size) {
                return 0;
            }
            TRY(readBlock(*size));
        }
        const std::size_t count = std::min(buffer.size(), m_unread.size());
        std::ranges::copy(m_unread.first(count), buffer.begin());
        m_unread = m_unread.subspan(count);
        return count;
    }

private:
    // False if the file ends before the first byte.
    Result<bool> fill(std::span<char> buffer) const {
        for (std::span<char> room = buffer; !room.empty();) {
            const std::size_t count = TRY(m_packed.bytes->read(room));
            if (count == 0) {
                return room.size() == buffer.size() ? Result<bool>(false) : m_packed.cutShort();
            }
            room = room.subspan(count);
        }
        return true;
    }

    Result<std::optional<std::size_t>> readSize() const {
        // Hadoop writes 256 KiB by default. The `lz4` and `snzip` programs' own headers read as more than
        // this.
        constexpr std::size_t largestBlock = 64 << 20;
        std::array<char, 4> bytes{};
        if (!TRY(fill(bytes))) {
            return std::nullopt;
        }
        std::size_t size = 0;
        for (const char byte : bytes) {
            size = size << 8 | static_cast<unsigned char>(byte);
        }
        if (size > largestBlock) {
            return m_packed.damaged("it is not in Hadoop's blocks, or one is larger than 64 MiB");
        }
        return size;
    }

    Result<void> readBlock(std::size_t size) {
        m_block.resize(size);
        for (std::span<char> room = m_block; !room.empty();) {
            const auto packedSize = TRY(readSize());
            m_chunk.resize(packedSize.value_or(0));
            if (!packedSize || !TRY(fill(m_chunk))) {
                return m_packed.cutShort();
            }
            const auto count = m_unpack(m_chunk, room);
            if (!count) {
                return m_packed.damaged("a block is damaged");
            }
            room = room.subspan(*count);
        }
        m_unread = m_block;
        return {};
    }

    Packed m_packed;
    Unpack m_unpack;
    std::vector<char> m_chunk;
    std::vector<char> m_block;
    std::span<char> m_unread;
};

} // namespace

Result<std::unique_ptr<ByteInput>> unpacked(std::unique_ptr<ByteInput> packed, Codec codec,
                                            std::string_view name) {
    const auto as = [&](std::string_view codecName) { return Packed{std::move(packed), name, codecName}; };
    switch (codec) {
    case Codec::None:
        return packed;
    case Codec::Gzip:
        return std::make_unique<ZlibInput>(as("gzip"), true);
    case Codec::Deflate:
        return std::make_unique<ZlibInput>(as("deflate"), false);
    case Codec::Bzip2:
        return std::make_unique<Bzip2Input>(as("bzip2"));
    case Codec::Zstd:
        return std::make_unique<ZstdInput>(as("Zstandard"));
    case Codec::Snappy:
        return std::make_unique<HadoopBlockInput>(as("Snappy"), unpackSnappy);
    case Codec::Lz4:
        return std::make_unique<HadoopBlockInput>(as("LZ4"), unpackLz4);
    default:
        return fitForAlerts(
            invalid("{} is compressed with LZO, which cannot be read; unpack it first", name));
    }
}

} // namespace penstock
