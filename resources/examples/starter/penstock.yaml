# `warehouse` (SQL over Parquet folders) and `embedded` (rows by key) need no settings. Add others here:
# connections:
#   fast: {type: redis, servers: ["127.0.0.1:6379"]}

# Files that SQL can read as tables:
# sources:
#   raw.orders: {path: data/orders.csv}

# Tables that applications read by key:
# served:
#   bi.customers: {store: fast, key: customer_id}
