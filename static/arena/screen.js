// Keeps the TV or an embed up to date, and turns the TV's slides.
// It never navigates on a failure: a browser left on an error page would stay there.
// Televisions have old browsers, so this and screen.css avoid recent features.
(() => {
  const isTv = document.documentElement.classList.contains("tv");
  const POLL = isTv ? 5000 : 20000;
  const TIME_OUT = 20000;
  const unreachable = document.getElementById("unreachable");
  let screen = document.getElementById("arena-screen");
  let etag = "", markup = screen.outerHTML, failures = 0, index = 0, turning, paused = false;

  const slides = () => Array.from(screen.querySelectorAll(".slide"));

  function show(wanted) {
    const all = slides();
    index = all.length ? (wanted + all.length) % all.length : 0;
    for (const list of [all, screen.querySelectorAll(".steps span")]) {
      list.forEach((each, i) => each.classList.toggle("current", i === index));
    }
  }

  function turn(step) {
    show(index + step);
    clearTimeout(turning);
    document.body.classList.toggle("paused", paused);
    if (!paused) turning = setTimeout(() => turn(1), 1000 * (screen.dataset.seconds || 5));
  }

  function tick() {
    const clock = document.getElementById("clock");
    const style = { hour: "2-digit", minute: "2-digit", timeZone: screen.dataset.zone };
    try {
      if (clock) clock.textContent = new Date().toLocaleTimeString(document.documentElement.lang, style);
    } catch (error) {
      // This browser does not know the site's zone. No clock is better than a wrong one.
    }
  }

  function swap(fresh) {
    if (fresh.dataset.assets !== screen.dataset.assets) return location.reload();
    if (fresh.outerHTML === markup) return;
    const key = (slides()[index] || screen).dataset.key;
    const scrolled = screen.querySelector("main").scrollTop;
    markup = fresh.outerHTML;
    document.title = fresh.ownerDocument.title;
    screen.replaceWith(fresh);
    screen = fresh;
    screen.querySelector("main").scrollTop = scrolled;
    const kept = slides().findIndex((slide) => slide.dataset.key === key);
    if (isTv) show(kept < 0 ? index : kept);
  }

  async function refresh() {
    const abort = new AbortController();
    const timer = setTimeout(() => abort.abort(), TIME_OUT);
    try {
      const headers = etag ? { "If-None-Match": etag } : {};
      const reply = await fetch(location.href, { headers, cache: "no-store", signal: abort.signal });
      const text = await reply.text();
      if (reply.status !== 304) {
        // Arena's own refusals have this element too. A proxy's error page does not.
        const fresh = new DOMParser().parseFromString(text, "text/html").getElementById("arena-screen");
        if (!fresh) throw new Error("not Arena's page");
        swap(fresh);
        etag = reply.headers.get("ETag");
      }
      failures = 0;
    } catch (error) {
      failures += 1;
    }
    clearTimeout(timer);
    unreachable.hidden = failures < 2;
  }

  async function poll() {
    if (!document.hidden) await refresh();
    tick();
    setTimeout(poll, POLL);
  }
  setTimeout(poll, POLL);
  if (!isTv) return;

  const stayAwake = () => navigator.wakeLock && navigator.wakeLock.request("screen").catch(() => {});
  document.addEventListener("visibilitychange", stayAwake);
  document.addEventListener("keydown", (event) => {
    const step = { ArrowRight: 1, ArrowLeft: -1, " ": 0, Enter: 0 }[event.key];
    if (step === undefined || event.target !== document.body) return;
    if (!step) paused = !paused;
    turn(step);
  });
  document.addEventListener("dblclick", () => document.documentElement.requestFullscreen());
  document.documentElement.classList.add("turning");
  stayAwake();
  tick();
  turn(0);
})();
