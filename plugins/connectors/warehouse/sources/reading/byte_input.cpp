#include "plugins/connectors/warehouse/sources/reading/byte_input.h"

#include <zlib.h>

#include <fcntl.h>
#include <unistd.h>

namespace penstock {
namespace {

class FileInput final : public ByteInput {
public:
    FileInput(Descriptor file, std::string_view name) : m_file(std::move(file)), m_name(name) {}

    Result<std::size_t> read(std::span<char> buffer) override {
        const auto count = TEMP_FAILURE_RETRY(::read(m_file.get(), buffer.data(), buffer.size()));
        if (count < 0) {
            return fileFailure("read", m_name);
        }
        return count;
    }

private:
    Descriptor m_file;
    std::string_view m_name;
};

// Not gzread, which takes a damaged later member for the end of the file.
class GzipInput final : public ByteInput {
public:
    GzipInput(Descriptor file, std::string_view name) : m_packed(std::move(file), name), m_name(name) {
        constexpr int gzipOnly = 16;
        inflateInit2(&m_stream, MAX_WBITS + gzipOnly);
    }
    GzipInput(GzipInput&&) = delete;
    ~GzipInput() override { inflateEnd(&m_stream); }

    Result<std::size_t> read(std::span<char> buffer) override {
        m_stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
        m_stream.avail_out = buffer.size();
        while (m_stream.avail_out > 0) {
            if (m_stream.avail_in == 0) {
                m_stream.avail_in = TRY(m_packed.read(m_input));
                m_stream.next_in = reinterpret_cast<Bytef*>(m_input.data());
            }
            if (m_isBetweenMembers && m_stream.avail_in == 0) {
                break;
            }
            const int status = inflate(&m_stream, Z_NO_FLUSH);
            m_isBetweenMembers = status == Z_STREAM_END;
            if (m_isBetweenMembers) {
                inflateReset(&m_stream);
            } else if (status == Z_BUF_ERROR) {
                return fail("{} is cut short: its gzip data has no end", m_name);
            } else if (status != Z_OK) {
                return fail("{} is not sound gzip data: {}", m_name,
                            m_stream.msg != nullptr ? m_stream.msg : zError(status));
            }
        }
        return buffer.size() - m_stream.avail_out;
    }

private:
    FileInput m_packed;
    std::string_view m_name;
    std::vector<char> m_input = std::vector<char>(128 << 10);
    z_stream m_stream{};
    bool m_isBetweenMembers = false;
};

} // namespace

Result<std::unique_ptr<ByteInput>> ByteInput::open(const SourceFile& file) {
    Descriptor descriptor(::open(file.path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!descriptor) {
        return fileFailure("read", file.name);
    }
    if (file.isGzip()) {
        return std::make_unique<GzipInput>(std::move(descriptor), file.name);
    }
    return std::make_unique<FileInput>(std::move(descriptor), file.name);
}

} // namespace penstock
