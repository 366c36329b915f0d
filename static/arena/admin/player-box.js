// Suggests players under each name box. The form works without it.
"use strict";

function suggestPlayers(box) {
  const input = box.querySelector("input[type=text]");
  const list = document.createElement("ul");
  Object.assign(list, { id: `${input.id}_suggestions`, role: "listbox", hidden: true });
  list.ariaLabel = box.dataset.label;
  Object.assign(input, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: "false" });
  input.setAttribute("aria-controls", list.id);
  input.after(list);
  let choices = [], active = -1, pending;

  function show(found, completes = false) {
    choices = found;
    list.replaceChildren(...found.map((choice, index) => {
      const option = document.createElement("li");
      Object.assign(option, { id: `${list.id}_${index}`, role: "option", textContent: choice.label });
      option.classList.toggle("new", Boolean(choice.isNew));
      option.addEventListener("click", () => choose(choice));
      return option;
    }));
    list.hidden = !found.length;
    input.ariaExpanded = String(!list.hidden);
    // Enter may finish a name, but never swap it for a like one, or add a typo as a new player.
    highlight(completes ? 0 : -1);
  }

  function highlight(index) {
    active = index;
    [...list.children].forEach((option, n) => { option.ariaSelected = String(n === index); });
    if (index < 0) input.removeAttribute("aria-activedescendant");
    else input.setAttribute("aria-activedescendant", list.children[index].id);
  }

  function close() {
    pending?.abort();
    show([]);
  }

  function choose(choice) {
    box.querySelectorAll(".choice, [type=hidden]").forEach((earlier) => earlier.remove());
    const pick = document.createElement("input");
    box.append(Object.assign(pick, { type: "hidden", name: `${input.name}_pick`, value: choice.pick }));
    input.value = choice.name;
    close();
    input.dispatchEvent(new Event("change", { bubbles: true }));
    const boxes = [...input.form.querySelectorAll(".player-box input[type=text]")];
    const next = boxes.slice(boxes.indexOf(input) + 1).find((other) => !other.value);
    // On a phone, letting go of the last box puts the keyboard away and uncovers Save.
    if (next) next.focus();
    else if (matchMedia("(pointer: coarse)").matches) input.blur();
  }

  input.addEventListener("input", async () => {
    pending?.abort();
    if (!input.value.trim()) return show([]);
    // What is listed answers the earlier text.
    highlight(-1);
    pending = new AbortController();
    try {
      const address = `${box.dataset.suggestions}?${new URLSearchParams({ q: input.value })}`;
      const found = await (await fetch(address, { signal: pending.signal })).json();
      // A whole name that fits nobody else needs no list in the way of the buttons.
      if (found.players.length === 1 && found.players[0].name === input.value) return show([]);
      const typed = input.value.trim().toLowerCase(), guest = found.guest.name.toLowerCase();
      const others = [
        "offersGuest" in box.dataset && (!found.completes || guest.startsWith(typed)) && found.guest,
        "offersNew" in box.dataset && typed !== guest && found.new,
      ];
      show([...found.players, ...others.filter(Boolean).map((choice) => ({ ...choice, isNew: true }))], found.completes);
    } catch (error) {
      // Offline or logged out, the name can still be typed in full.
      if (error.name !== "AbortError") show([]);
    }
  });
  input.addEventListener("keydown", (event) => {
    if (list.hidden || event.isComposing) return;
    if (event.key === "ArrowDown") highlight((active + 1) % choices.length);
    else if (event.key === "ArrowUp") highlight(active > 0 ? active - 1 : choices.length - 1);
    else if (event.key === "Escape") close();
    else if (event.key !== "Enter") return;
    else if (active >= 0) choose(choices[active]);
    event.preventDefault();
  });
  input.addEventListener("blur", close);
  // Keeps the focus in the box, so that the list is still there when the click lands.
  list.addEventListener("mousedown", (event) => event.preventDefault());
}

addEventListener("DOMContentLoaded", () => document.querySelectorAll(".player-box").forEach(suggestPlayers));
