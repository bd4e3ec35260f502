#include "plugins/connectors/warehouse/sources/reading/byte_input.h"

#include "plugins/connectors/warehouse/sources/reading/unpacking.h"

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

} // namespace

Result<std::unique_ptr<ByteInput>> ByteInput::open(const SourceFile& file) {
    Descriptor descriptor(::open(file.path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!descriptor) {
        return fileFailure("read", file.name);
    }
    return unpacked(std::make_unique<FileInput>(std::move(descriptor), file.name), file.codec(), file.name);
}

} // namespace penstock
