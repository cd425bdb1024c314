"""Usage: python -m benchmarks [NAME ...]"""

import sys

from benchmarks import (
    audit,
    chaos,
    cluster,
    doc_sites,
    folders,
    generators,
    growth,
    hostile,
    latency,
    lists,
    mending,
    pace,
    releases,
    rendering,
    repairs,
    scale,
    search,
    wiki,
)

USUAL = [
    *(doc_sites.fast_rivals, doc_sites.slow_rivals, doc_sites.recrawl, latency.slow_pages, latency.stalled_hosts),
    *(latency.silent_hosts, pace.pace, chaos.chaos, wiki.wiki),
    *(scale.scale, scale.resume, lists.lists, hostile.hostile, repairs.repairs, rendering.rendering, cluster.cluster),
    *(audit.audit_time, audit.audit_scale),
]
ON_REQUEST = [
    folders.folders,
    folders.cores,
    releases.small_checks,
    releases.live_history,
    search.search,
    search.search_scale,
    generators.generators,
    mending.mending,
    growth.growth,
    scale.folder_scale,
    scale.million,
    scale.two_million,
]
ALL = {benchmark.__name__: benchmark for benchmark in [*USUAL, *ON_REQUEST]}

if unknown := set(sys.argv[1:]) - set(ALL):
    raise SystemExit(f"Unknown benchmark {unknown.pop()}; there are {', '.join(ALL)}.")
for benchmark in [ALL[name] for name in sys.argv[1:]] or USUAL:
    print(f"== {benchmark.__name__}", flush=True)
    benchmark()
