#include "plugins/connectors/warehouse/tables/table_listing.h"

#include "core/io/fingerprint.h"

#include <algorithm>
#include <sys/stat.h>

namespace penstock {
namespace {

Result<void> addFolder(const Path& folder, const Path& relative, TableListing& listing) {
    const Partition partition = partitionOf(relative);
    bool isLeaf = false;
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
        isLeaf = true;
        listing.files.push_back({path, partition});
        // Unlike `fileIdentity`, this leaves out the change time, which every reader's hard link moves.
        listing.version += fmt::format("{} {} {}.{}\n", (relative / path.filename()).native(), status.st_size,
                                       status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
    }
    if (isLeaf) {
        listing.leaves.push_back({folder, partition, TRY(LeafNote::read(folder))});
    }
    return {};
}

} // namespace

Result<TableListing> TableListing::of(const Path& folder) {
    TableListing listing;
    TRY(addFolder(folder, {}, listing));
    listing.partitionColumns = TRY(partitionColumnsOf(listing.files));
    for (const Leaf& leaf : listing.leaves) {
        if (leaf.note && leaf.note->partitionColumns.size() == leaf.partition.size()) {
            listing.partitionColumns = leaf.note->partitionColumns;
            break;
        }
    }
    listing.version = listing.files.empty() ? "" : fingerprint(listing.version);
    return listing;
}

bool TableListing::isUniform() const {
    const auto isLikeFirst = [&](const Leaf& leaf) {
        const auto& first = leaves.front().note;
        return leaf.note && first && leaf.note->shape == first->shape;
    };
    return files.size() == leaves.size() && std::ranges::all_of(leaves, isLikeFirst);
}

bool TableListing::isBlank() const {
    const auto isEmpty = [](const Leaf& leaf) { return leaf.note && leaf.note->rowCount == 0; };
    return partitionColumns.empty() && isUniform() && std::ranges::all_of(leaves, isEmpty);
}

const TableListing::Leaf* TableListing::find(const Partition& partition) const {
    const auto found = std::ranges::find_if(leaves, [&](const Leaf& leaf) {
        return std::ranges::equal(leaf.partition, partition, {}, &PartitionPart::value,
                                  &PartitionPart::value);
    });
    return found != leaves.end() ? &*found : nullptr;
}

} // namespace penstock
