"""The counters benchmark's peer: counts a file's events by URL, metric and minute. Arguments: the file, the output."""

import glob
import sys

import pathway as pw


class Event(pw.Schema):
    ts: float
    url: str
    event: str


pw.set_monitoring_config(server_endpoint=None)
events = pw.io.jsonlines.read(glob.escape(sys.argv[1]), schema=Event, mode="static")
events = events.select(pw.this.url, pw.this.event, minute=pw.this.ts // 60)
counts = events.groupby(pw.this.url, pw.this.event, pw.this.minute).reduce(
    pw.this.url, pw.this.event, pw.this.minute, n=pw.reducers.count()
)
pw.io.csv.write(counts, sys.argv[2])
pw.run(monitoring_level=pw.MonitoringLevel.NONE)
