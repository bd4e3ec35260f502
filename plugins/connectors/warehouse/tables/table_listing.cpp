#include "plugins/connectors/warehouse/tables/table_listing.h"

#include "core/io/fingerprint.h"

#include <algorithm>
#include <sys/stat.h>

namespace penstock {
namespace {

Result<void> addFolder(const Path& folder, const Path& relative, TableListing& listing) {
    TableListing::Leaf leaf{folder, partitionOf(relative), {}, {}, {}};
    for (const auto& entry : TRY(listFolder(folder))) {
        const Path& path = entry.path();
        struct stat status{};
        if (isHiddenName(path)) {
            continue;
        }
        if (::stat(path.c_str(), &status) != 0) {
            return fileFailure("read", path);
        }
        if (S_ISDIR(status.st_mode)) {
            TRY(addFolder(path, relative / path.filename(), listing));
            continue;
        }
        leaf.files.push_back({path, leaf.partition, path});
        // Unlike `fileIdentity`, this leaves out the change time, which every reader's hard link moves.
        leaf.version += fmt::format("{} {} {}.{}\n", (relative / path.filename()).native(), status.st_size,
                                    status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
    }
    if (!leaf.files.empty()) {
        leaf.note = TRY(LeafNote::read(folder));
        listing.leaves.push_back(std::move(leaf));
    }
    return {};
}

} // namespace

Result<TableListing> TableListing::of(const Path& folder) {
    TableListing listing;
    TRY(addFolder(folder, {}, listing));
    listing.appends = TRY(readAppendMarks(folder));
    std::vector<PartitionFile> files;
    for (const Leaf& leaf : listing.leaves) {
        files.push_back(leaf.files.front());
        listing.version += leaf.version;
        if (leaf.note && listing.order.empty()) {
            listing.order = leaf.note->order;
        }
    }
    listing.partitionColumns = TRY(partitionColumnsOf(files));
    for (const Leaf& leaf : listing.leaves) {
        if (leaf.note && leaf.note->partitionColumns.size() == leaf.partition.size()) {
            listing.partitionColumns = leaf.note->partitionColumns;
            break;
        }
    }
    listing.version = files.empty() ? "" : fingerprint(listing.version);
    return listing;
}

bool TableListing::Leaf::isDescribed() const {
    return note && files.size() == 1 && files.front().path.filename() == note->file;
}

std::vector<StoredFile> TableListing::files(const Leaf* omitted) const {
    std::vector<StoredFile> all;
    for (const Leaf& leaf : leaves) {
        if (&leaf == omitted) {
            continue;
        }
        for (const PartitionFile& file : leaf.files) {
            all.push_back({file, leaf.isDescribed() ? leaf.note->columns : std::vector<StoredColumn>()});
        }
    }
    return all;
}

std::string TableListing::versionOf(const Partition& partition) const {
    if (partition.empty()) {
        return version;
    }
    const Leaf* leaf = find(partition);
    return leaf != nullptr ? leaf->version : "";
}

const std::vector<DuckColumn>& TableListing::layout() const {
    return isBlank() && !leaves.empty() ? leaves.front().note->partitionColumns : partitionColumns;
}

bool TableListing::isBlank() const {
    const auto isEmpty = [](const Leaf& leaf) { return leaf.isDescribed() && leaf.note->rowCount == 0; };
    return partitionColumns.empty() && std::ranges::all_of(leaves, isEmpty);
}

const TableListing::Leaf* TableListing::find(const Partition& partition) const {
    const auto found = std::ranges::find_if(leaves, [&](const Leaf& leaf) {
        return std::ranges::equal(leaf.partition, partition, {}, &PartitionPart::value,
                                  &PartitionPart::value);
    });
    return found != leaves.end() ? &*found : nullptr;
}

} // namespace penstock
