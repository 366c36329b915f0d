// The results sheet saves itself on every tap. Without this script, its Save button does the same.
(() => {
  const sheet = document.getElementById("sheet");
  sheet.classList.add("saves-itself");

  // Captured, so that the scores and the result agree before htmx sends them.
  sheet.addEventListener("change", (event) => {
    const table = event.target.closest(".table");
    const [first, second] = table.querySelectorAll("[type=number]");
    const both = first.value !== "" && second.value !== "";
    const lead = (first.value - second.value) * ("lowerWins" in sheet.dataset ? -1 : 1);
    const implied = both && lead ? (lead > 0 ? "first" : "second") : null;
    if (event.target.type === "radio") {
      if (!event.target.value || (implied && event.target.value !== implied)) first.value = second.value = "";
    } else if (implied) {
      table.querySelector(`[value=${implied}]`).checked = true;
    } else if (both && !table.querySelector(":checked")) {
      table.querySelector("[value=draw]")?.setAttribute("checked", "");
    } else if (!both && (first.value || second.value)) {
      return event.stopPropagation(); // the other score is on its way
    }
    table.querySelector(".saved")?.remove();
  }, true);

  sheet.addEventListener("htmx:afterRequest", ({ detail: { xhr, successful } }) => {
    // A redirect is a refusal with a message, or a login that has run out.
    const answered = successful && !xhr.responseText.includes("</html>");
    sheet.classList.toggle("unsaved", !answered);
  });

  const find = document.querySelector("[data-find-table]");
  const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  if (find) find.hidden = false;
  find?.addEventListener("input", () => {
    const wanted = plain(find.value.trim());
    for (const table of sheet.querySelectorAll(".table")) {
      table.hidden = table.dataset.number !== wanted && !plain(table.dataset.words).includes(wanted);
    }
  });
})();
