// Loaded before the page is drawn, so that a chosen theme never flashes the other one.
(() => {
  const root = document.documentElement;
  root.classList.add("scripted");

  document.addEventListener("click", (event) => {
    if (!event.target.closest("[data-switch-theme]")) return;
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    root.dataset.theme = (root.dataset.theme || system) === "dark" ? "light" : "dark";
    if (root.dataset.theme === system) localStorage.removeItem("arena-theme");
    else localStorage.setItem("arena-theme", root.dataset.theme);
  });

  document.addEventListener("DOMContentLoaded", () => {
    for (const tab of document.querySelectorAll(".tabs [aria-current]")) {
      tab.parentElement.scrollLeft = tab.offsetLeft - (tab.parentElement.clientWidth - tab.clientWidth) / 2;
    }
  });

  document.addEventListener("htmx:beforeRequest", (event) => {
    if (document.hidden && event.target.matches("[data-watch]")) event.preventDefault();
  });

  // A read that failed is sent again, with whatever its form holds by then, until it gets through.
  const failed = new Set();
  const report = () => {
    for (const source of failed) if (!source.isConnected) failed.delete(source);
    document.getElementById("unreachable").hidden = !failed.size;
  };
  const fail = ({ detail }) => {
    if (detail.requestConfig.verb === "get") failed.add(detail.requestConfig.elt);
    report();
  };
  const retry = () => {
    for (const source of failed) {
      if (source.isConnected && !document.hidden && !source.matches(".htmx-request, [data-watch]")) {
        htmx.ajax("GET", source.getAttribute("hx-get"), { source }).catch(() => {});
      }
    }
  };
  setInterval(retry, 5000);
  addEventListener("online", retry);
  document.addEventListener("htmx:sendError", fail);
  document.addEventListener("htmx:afterRequest", ({ detail }) => {
    if (detail.xhr.status && detail.xhr.status < 500) failed.delete(detail.requestConfig.elt);
    report();
  });

  // A refusal has a page of its own, which says more than a swap that silently fails.
  document.addEventListener("htmx:responseError", (event) => {
    const { xhr, requestConfig } = event.detail;
    if (xhr.status >= 500) fail(event);
    else if (requestConfig.triggeringEvent?.type !== "input") location.assign(xhr.responseURL);
  });

  if (localStorage.getItem("arena-theme")) root.dataset.theme = localStorage.getItem("arena-theme");
})();

// A visitor has no marks to ask for.
document.addEventListener("htmx:confirm", (event) => {
  if (event.target.id === "marks" && !document.cookie.includes("arena_has_session=")) event.preventDefault();
});

// Cached pages are the same for all. Once #marks says who is looking, their own parts are picked out.
document.addEventListener("htmx:afterSettle", () => {
  const { slug, profile } = document.getElementById("marks")?.dataset ?? {};
  if (!slug) return;
  document.getElementById(`row-${slug}`)?.setAttribute("aria-current", "true");
  const listed = [...document.querySelectorAll("a.name")].some((link) => link.pathname === profile);
  for (const link of document.querySelectorAll(listed ? "[data-for]" : '[data-for="members"]')) {
    link.classList.remove("without-script");
  }
});
