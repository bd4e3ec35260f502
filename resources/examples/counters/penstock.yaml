# Start `penstock daemon`, or `penstock-gui --page counters`. The pipeline `traffic` then writes events, and:
#   penstock counters get shop --window minute --by age
#   penstock counters top shop --metric buy --domain books.example.com
#   penstock counters funnel shop
# Without a daemon: penstock run traffic && penstock counters run shop --until-idle
counters:
  shop:
    logs: ["logs/shop-*.jsonl"]
    time: ts
    key: url
    metric: event
    dimensions: [age]
    sum: [amount]
    distinct: uid
    funnel: [view, click, cart, buy]
    windows: {minute: 2d, hour: 14d, day: forever}
    # The raw events, as the table events.shop. The pipeline `reconcile` needs them.
    archive: 7d

# curl -H "Authorization: Bearer $(cat .penstock/token)" "http://127.0.0.1:7421/v1/counters/shop/top?metric=view"
serving:
  listen: 127.0.0.1:7421
