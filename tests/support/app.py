"""A small single-page app on Vue and its router."""

from pathlib import Path

from tests.support.server import answer, text

VENDOR = Path(__file__).with_name("vendor")
SHELL = """<title>Tea</title><div id="app"></div>
<script src="/vue.js"></script><script src="/router.js"></script><script src="/app.js"></script>"""
SCRIPT = """
customElements.define("tea-card", class extends HTMLElement {
  connectedCallback() { this.attachShadow({ mode: "open" }).innerHTML = '<a href="/menu.pdf">Menu</a>'; }
});
const Teas = {
  data: () => ({ teas: [] }),
  async created() { this.teas = await (await fetch("/api/teas")).json(); },
  template: `<router-link v-for="tea in teas" :to="'/teas/' + tea">{{ tea }}</router-link>`,
};
const Late = {
  data: () => ({ ready: false }),
  created() { setTimeout(() => { this.ready = true; }, 600); setInterval(() => fetch("/api/teas?" + Date.now()), 50); },
  template: `<p>Wait</p><router-link v-if="ready" to="/hidden">Hidden</router-link>`,
};
const routes = [
  { path: "/", component: { template: `<h1>Welcome</h1><router-link to="/abuot">About</router-link>` } },
  { path: "/about", component: { template: `<h2 id="team">Team</h2><a href="#team">Us</a><a href="#history">Then</a>
      <img src="/missing.png" onerror="this.remove()"><component is="tea-card"/>` } },
  { path: "/teas", component: Teas },
  { path: "/teas/:name", component: { template: `<h1>All about {{ $route.params.name }} tea</h1>` } },
  { path: "/late", component: Late },
  { path: "/hidden", component: { template: `<p>Found</p>`, created() { fetch("/api/gone"); setTimeout(() => nothing()); } } },
  { path: "/:rest(.*)", component: { template: `<h1>Nothing here</h1>` } },
];
Vue.createApp({ template: `<router-link v-for="to in ['/', '/about', '/teas', '/late']" :to="to">{{ to }}</router-link><router-view/>` })
  .use(VueRouter.createRouter({ history: VueRouter.HISTORY(), routes })).mount("#app");
"""


def app_routes(history="createWebHistory"):
    script = "text/javascript"
    return {
        "/": SHELL,
        "/vue.js": text((VENDOR / "vue.global.prod.js").read_bytes(), script),
        "/router.js": text((VENDOR / "vue-router.global.prod.js").read_bytes(), script),
        "/app.js": text(SCRIPT.replace("HISTORY", history), script),
        "/api/teas": text('["green", "black"]', "application/json"),
        **dict.fromkeys(["/missing.png", "/menu.pdf", "/api/gone", "/robots.txt", "/sitemap.xml"], answer(status=404)),
    }
