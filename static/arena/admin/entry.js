// Puts the players' names on the result buttons, and the cursor where the next entry begins.
"use strict";

const outcome = document.querySelector("#result .outcome");
if (outcome) {
  const [first, , second] = outcome.querySelectorAll("span");
  document.querySelectorAll("#result .side").forEach((side, index) => {
    const label = [first, second][index], unnamed = label.textContent;
    function relabel() {
      const names = [...side.querySelectorAll("input[type=text]")].map((box) => box.value.trim()).filter(Boolean);
      const team = names.slice(0, 2).map((name) => `\u2068${name}\u2069`).join(" & ") + (names.length > 2 ? "…" : "");
      label.textContent = names.length ? outcome.dataset.won.replace("{name}", () => team) : unnamed;
    }
    side.addEventListener("input", relabel);
    side.addEventListener("change", relabel);
    relabel();
  });
}

const category = document.querySelector("[data-first-sides]");
category?.addEventListener("change", () => {
  const label = document.querySelector("label[for=id_first_side]");
  if (label) label.textContent = JSON.parse(category.dataset.firstSides)[category.value];
});

// On a phone the keyboard would cover the rating changes that were just shown.
if (matchMedia("(pointer: fine)").matches && !document.querySelector(".refusal")) {
  const boxes = [...document.querySelectorAll("#result[data-new] .player-box input[type=text]")];
  boxes.find((box) => !box.value)?.focus({ preventScroll: true });
}
