// A live refresh replaces the page's tables. Keep each one scrolled to where its reader had it.
(() => {
  let offsets = [];
  document.addEventListener("htmx:beforeSwap", () => {
    offsets = [...document.querySelectorAll("#live [id]")].map((each) => [each.id, each.scrollLeft]);
  });
  document.addEventListener("htmx:afterSwap", () => {
    for (const [id, left] of offsets) if (left) document.getElementById(id)?.scrollTo(left, 0);
  });
})();
