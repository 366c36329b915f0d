// Without this script every point is still a link with a tooltip. It adds the readout under the
// chart, which follows the nearest point, and makes the chart one tab stop with arrow keys inside.
(() => {
  const pointsOf = (element) => [...element.closest(".chart").querySelectorAll(".point")];
  const plotOf = (event) => event.target.closest?.(".chart .plot:has(.point)");
  let touched = false;

  function choose(point) {
    for (const each of pointsOf(point)) {
      each.classList.toggle("chosen", each === point);
      each.tabIndex = each === point ? 0 : -1;
    }
    const [details, link] = point.closest(".chart").querySelector(".readout").children;
    details.textContent = point.textContent;
    details.classList.add("chosen");
    link.href = point.getAttribute("href");
    link.hidden = false;
  }

  function nearest(plot, event) {
    const distance = (point) => {
      const box = point.getBoundingClientRect();
      const across = box.x + box.width / 2 - event.clientX;
      return Math.hypot(across, (box.y + box.height / 2 - event.clientY) / 5);
    };
    return pointsOf(plot).reduce((best, point) => (distance(point) < distance(best) ? point : best));
  }

  for (const type of ["pointermove", "pointerdown"]) {
    document.addEventListener(type, (event) => {
      touched = event.pointerType !== "mouse";
      const plot = plotOf(event);
      if (plot) choose(nearest(plot, event));
    });
  }

  // A finger has no hover: a tap shows the details, and the readout's link opens the match.
  document.addEventListener("click", (event) => {
    const plot = plotOf(event);
    if (!plot) return;
    const byKey = event.detail === 0;
    if (byKey || (!touched && event.target.closest(".point.chosen"))) return;
    event.preventDefault();
    // Points overlap, so the one under the pointer need not be the one in the readout.
    if (!touched) location.assign(nearest(plot, event).getAttribute("href"));
  });

  document.addEventListener("focusin", (event) => {
    if (event.target.matches(".chart .point:focus-visible")) choose(event.target);
  });

  document.addEventListener("keydown", (event) => {
    if (!event.target.matches(".chart .point")) return;
    const points = pointsOf(event.target);
    const at = points.indexOf(event.target);
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: points.length - 1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    points[to]?.focus();
  });
})();
