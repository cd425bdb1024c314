"""1,000 pages of a Vue app, each of which fetches its links."""

import statistics
import sys

from benchmarks.measure import ROOT, SITECRAWL, measure, require, scratch
from benchmarks.servers import nginx

_PAGES = 1000
_APP = f"""
Vue.createApp({{
  data: () => ({{ first: null }}),
  async created() {{ this.first = 10 * await (await fetch("/api" + location.pathname)).json(); }},
  template: `<ul v-if="first !== null"><li v-for="n in 10"><a :href="(first + n) % {_PAGES}">Page</a></li></ul>`,
}}).mount("#app");
"""
_SITE = rf"""
    location ~ ^/\d+$ {{
        default_type text/html;
        return 200 '<title>App</title><div id=app></div><script src=/vue.js></script><script src=/app.js></script>';
    }}
    location ~ ^/api/(\d+)$ {{ default_type application/json; return 200 $1; }}
    location = /app.js {{ default_type text/javascript; return 200 '{_APP}'; }}
    location = /vue.js {{ alias {ROOT}/tests/support/vendor/vue.global.prod.js; expires 1h; }}
    location / {{ return 404; }}
"""


def rendering() -> None:
    with nginx(_SITE) as url, scratch() as folder:
        ours = measure([*SITECRAWL, "--render", "always", f"{url}0"], folder, watch_memory=True)
        plain = measure(
            [sys.executable, ROOT / "benchmarks/playwright_spider.py", f"{url}0"], folder, watch_memory=True
        )
    require(
        ours.out.startswith(f"FilesFound: {_PAGES}\n") and len(set(plain.out.split())) == _PAGES, "pages are missing"
    )
    print(f"{_PAGES:,} rendered pages: {ours.seconds:.0f} s; a plain spider: {plain.seconds / ours.seconds:.2f} times")
    fifth = len(ours.memory) // 5
    levels = (statistics.median(ours.memory[part * fifth : (part + 1) * fifth]) for part in range(5))
    print(f"memory in each fifth of the crawl: {', '.join(f'{level:,.0f}' for level in levels)} MB")
