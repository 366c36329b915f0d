// Results pages show what other phones have entered, and the sheet saves itself on every tap.
// Without this script, its Save button does the same.
(() => {
  const POLL_MS = 5000;
  const ask = (url, options) => fetch(url, { cache: "no-store", signal: AbortSignal.timeout(10000), ...options });
  const read = async (reply, id) => new DOMParser().parseFromString(await reply.text(), "text/html").getElementById(id);
  const whileVisible = (work) => {
    const run = () => document.hidden || work();
    setInterval(run, POLL_MS);
    document.addEventListener("visibilitychange", run);
  };

  function watchRoyale(page) {
    const edited = () => [...page.querySelectorAll("[type=number]")].some(
      (box) => box === document.activeElement || box.value !== box.nextElementSibling.value);
    whileVisible(async () => {
      const reply = await ask(location.pathname, { headers: { "X-Version": page.dataset.version } }).catch(() => null);
      const fresh = reply?.status === 200 && await read(reply, "royale");
      if (!fresh || edited()) return;
      for (const box of fresh.querySelectorAll("[name=out]")) {
        box.checked = Boolean(page.querySelector(`[name=out][value="${box.value}"]:checked`));
      }
      page.replaceWith(fresh);
      page = fresh;
    });
  }

  function runSheet(sheet) {
    const tables = [...sheet.querySelectorAll(".table")];
    const boxes = (table) => [...table.querySelectorAll("[type=number], .sets")];
    const entered = (table) => [table.querySelector(":checked")?.value ?? "", ...boxes(table).map((box) => box.value)].join(" ");
    const shown = (table) => table.querySelector("[name^=shown-]").value.replace(/^\S+ /, "");
    const seats = (table) => table.querySelector("[name^=shown-]").value.split(" ")[0];
    const unsaved = (table) => entered(table) !== shown(table) || table.querySelector("[name^=sent-]");
    let trouble = "";
    let queue = Promise.resolve();

    function report(kind) {
      trouble = kind;
      for (const note of sheet.querySelectorAll(".trouble")) note.hidden = note.dataset.for !== kind;
    }

    function show(table, state) {
      const own = table.querySelector(".state");
      if (own.innerHTML !== state.innerHTML) own.innerHTML = state.innerHTML;
      if (own.querySelector(".question, .refused") || entered(table) === shown(table)) return;
      const [result, first, second, ...sets] = shown(table).split(" ");
      for (const radio of table.querySelectorAll("[type=radio]")) radio.checked = result !== "" && radio.value === result;
      boxes(table).forEach((box, index) => { box.value = [first, second, sets.join(" ")][index]; });
    }

    // A table takes the answer only if it was `asked` about, and has not been touched since.
    async function exchange(asked, { headers, ...options }) {
      const before = new Map(asked.map((table) => [table, entered(table)]));
      // The header asks for a fragment, as htmx would.
      const reply = await ask(sheet.getAttribute("action"), { headers: { "HX-Request": "true", ...headers }, ...options });
      if (reply.status === 204) return;
      if (reply.redirected) return report(new URL(reply.url).pathname === sheet.dataset.login ? "login" : "moved");
      if (options.body && reply.status > 500 && reply.headers.get("Content-Type")?.startsWith("text/plain")) {
        sheet.querySelector("[data-for=outage] span").textContent = await reply.text();
        return report("outage");
      }
      if (!reply.ok) throw new Error(reply.statusText);
      const fresh = await read(reply, "sheet");
      sheet.dataset.version = fresh.dataset.version;
      for (const token of document.getElementsByName("csrfmiddlewaretoken")) token.value = fresh.querySelector("input").value;
      for (const [table, was] of before) {
        const state = fresh.querySelector(`#state-${table.dataset.number}`);
        if (state && entered(table) === was && seats(state) === seats(table)) show(table, state);
      }
      if (fresh.dataset.layout !== sheet.dataset.layout && !tables.some(unsaved)) {
        return location.assign(sheet.getAttribute("action"));
      }
      for (const part of document.querySelectorAll("#rounds, #steps")) {
        const next = fresh.querySelector(`#${part.id}`)?.innerHTML ?? "";
        if (part.innerHTML !== next) part.innerHTML = next;
      }
      report("");
    }

    async function save() {
      const body = new URLSearchParams(new FormData(sheet));
      // If the reply is lost, the next save says that this may be what is stored.
      for (const table of tables.filter(unsaved)) {
        const sent = { type: "hidden", name: `sent-${table.dataset.number}`, value: entered(table) };
        if (![...table.querySelectorAll("[name^=sent-]")].some((each) => each.value === sent.value)) {
          table.querySelector(".state").append(Object.assign(document.createElement("input"), sent));
        }
      }
      await exchange(tables, { method: "POST", body }).catch(() => report("offline"));
    }

    async function poll() {
      if (trouble === "moved") return;
      // A full answer brings the token of a new login.
      const retry = trouble;
      const headers = retry ? {} : { "X-Version": sheet.dataset.version };
      await exchange(tables.filter((table) => !unsaved(table)), { headers }).catch(() => {});
      if (retry && !trouble && tables.some(unsaved)) await save();
    }

    // One request at a time, so that answers come in order.
    const waiting = new Set();
    function enqueue(work) {
      if (waiting.has(work)) return;
      waiting.add(work);
      queue = queue.then(() => waiting.delete(work) && work());
    }

    sheet.classList.add("saves-itself");
    whileVisible(() => enqueue(poll));
    sheet.addEventListener("change", (event) => {
      if (event.target.closest(".question")) return; // its own button sends it
      const table = event.target.closest(".table");
      const [first, second, sets] = boxes(table);
      if (event.target === sets && sets.value) first.value = second.value = "";
      if (event.target.type === "radio" && !event.target.value) sets.value = "";
      const both = first.value !== "" && second.value !== "";
      const lead = (first.value - second.value) * ("lowerWins" in sheet.dataset ? -1 : 1);
      const implied = both && lead ? (lead > 0 ? "first" : "second") : null;
      if (event.target.type === "radio") {
        if (!event.target.value || (implied && event.target.value !== implied)) first.value = second.value = "";
      } else if (both && (implied || !entered(table).includes("forfeit"))) {
        const radio = table.querySelector(`[type=radio][value=${implied ?? "draw"}]`);
        if (radio) radio.checked = true;
      } else if (!both && (first.value || second.value)) {
        return; // the other score is on its way
      }
      table.querySelector(".saved")?.remove();
      enqueue(save);
    });

    const find = document.querySelector("[data-find-table]");
    const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
    if (find) find.hidden = false;
    find?.addEventListener("input", () => {
      const wanted = plain(find.value.trim());
      for (const table of tables) {
        table.hidden = table.dataset.number !== wanted && !plain(table.dataset.words).includes(wanted);
      }
    });
  }

  const [sheet, royale] = ["sheet", "royale"].map((id) => document.getElementById(id));
  if (sheet) runSheet(sheet);
  if (royale) watchRoyale(royale);
})();
