// What the tests do through HBase's own client. Run as: Client COMMAND ARGUMENT..., with the cluster's
// hbase-site.xml on the class path. Answers are JSON.

import static org.apache.hadoop.hbase.util.Bytes.toBytes;

import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.filter.FirstKeyOnlyFilter;
import org.apache.hadoop.hbase.replication.ReplicationPeerConfig;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.RegionSplitter;
import org.apache.hbase.thirdparty.com.google.gson.Gson;

Connection connection;
Admin admin;

void main(String[] words) throws Exception {
    connection = ConnectionFactory.createConnection();
    admin = connection.getAdmin();
    Object answer = switch (words[0]) {
        case "peer" -> peer(words[1]);
        case "create" -> create(TableName.valueOf(words[1]), words[2], Integer.parseInt(words[3]));
        case "replicate" -> replicate(Arrays.copyOfRange(words, 1, words.length));
        case "flush" -> flush(TableName.valueOf(words[1]));
        case "truncate" -> truncate(TableName.valueOf(words[1]));
        case "describe" -> describe(TableName.valueOf(words[1]), words[2]);
        case "cells" -> cells(TableName.valueOf(words[1]), words[2]);
        case "put" -> put(TableName.valueOf(words[1]), words[2], words[3], words[4], words[5]);
        case "delete" -> delete(TableName.valueOf(words[1]), words[2], words[3]);
        case "load" -> load(TableName.valueOf(words[1]), words[2], Path.of(words[3]));
        default -> throw new IllegalArgumentException(words[0]);
    };
    System.out.write(toBytes(new Gson().toJson(answer)));
    System.out.flush();
    System.exit(0);
}

Object peer(String clusterKey) throws IOException {
    admin.addReplicationPeer("peer", ReplicationPeerConfig.newBuilder().setClusterKey(clusterKey).build());
    return true;
}

Object create(TableName table, String family, int regions) throws IOException {
    admin.createTable(
        TableDescriptorBuilder.newBuilder(table).setColumnFamily(ColumnFamilyDescriptorBuilder.of(family)).build(),
        new RegionSplitter.HexStringSplit().split(regions));
    return true;
}

/** Gives every family of these tables the scope 1. */
Object replicate(String[] tables) throws IOException {
    for (String table : tables) {
        var descriptor = admin.getDescriptor(TableName.valueOf(table));
        admin.modifyTable(TableDescriptorBuilder.newBuilder(descriptor).setReplicationScope(1).build());
    }
    return true;
}

Object flush(TableName table) throws IOException {
    admin.flush(table);
    return true;
}

Object truncate(TableName table) throws IOException {
    admin.disableTable(table);
    admin.truncateTable(table, true);
    return true;
}

/** The family's settings, and how many of its rows each region holds. */
Object describe(TableName table, String family) throws IOException {
    var rows = new TreeMap<String, Integer>();
    for (var region : admin.getRegions(table)) {
        var scan = new Scan().withStartRow(region.getStartKey()).withStopRow(region.getEndKey())
            .addFamily(toBytes(family)).setFilter(new FirstKeyOnlyFilter());
        int count = 0;
        for (Result _ : connection.getTable(table).getScanner(scan)) {
            ++count;
        }
        rows.put(Bytes.toString(region.getStartKey()), count);
    }
    var settings = admin.getDescriptor(table).getColumnFamily(toBytes(family));
    return Map.of("regions", rows, "ttl", settings.getTimeToLive(), "versions", settings.getMaxVersions(),
        "compression", settings.getCompressionType(), "scope", settings.getScope());
}

Object cells(TableName table, String family) throws IOException {
    var rows = new TreeMap<String, Map<String, String>>();
    for (Result row : connection.getTable(table).getScanner(toBytes(family))) {
        var cells = new TreeMap<String, String>();
        for (Cell cell : row.rawCells()) {
            cells.put(Bytes.toString(CellUtil.cloneQualifier(cell)), Bytes.toString(CellUtil.cloneValue(cell)));
        }
        rows.put(Bytes.toString(row.getRow()), cells);
    }
    return rows;
}

Object put(TableName table, String family, String key, String column, String value) throws IOException {
    connection.getTable(table).put(new Put(toBytes(key)).addColumn(toBytes(family), toBytes(column), toBytes(value)));
    return true;
}

Object delete(TableName table, String family, String key) throws IOException {
    connection.getTable(table).delete(new Delete(toBytes(key)).addFamily(toBytes(family)));
    return true;
}

/** Writes a file of tab-separated lines under salted keys. It has a header, and the key comes first. */
Object load(TableName table, String family, Path file) throws Exception {
    var md5 = MessageDigest.getInstance("MD5");
    byte[] familyName = toBytes(family);
    long start = System.nanoTime();
    try (var lines = Files.newBufferedReader(file); BufferedMutator mutator = connection.getBufferedMutator(table)) {
        byte[][] columns = Bytes.toByteArrays(lines.readLine().split("\t"));
        for (String line; (line = lines.readLine()) != null; ) {
            String[] fields = line.split("\t");
            var put = new Put(toBytes(HexFormat.of().formatHex(md5.digest(toBytes(fields[0])), 0, 4) + fields[0]));
            for (int i = 1; i < fields.length; ++i) {
                put.addColumn(familyName, columns[i], toBytes(fields[i]));
            }
            mutator.mutate(put);
        }
    }
    return Map.of("seconds", (System.nanoTime() - start) / 1e9);
}
