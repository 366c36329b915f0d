// Tapping a name gives it the next place in a game, and tapping it again takes the place away.
(() => {
  const form = document.getElementById("game");
  const boxes = [...form.querySelectorAll("[name^=place-]")];
  form.querySelector("[data-with-script]").hidden = false;
  form.addEventListener("click", (event) => {
    const box = event.target.closest(".finishes label[for]")?.control;
    if (!box) return;
    event.preventDefault(); // or a phone would open its keyboard
    const taken = boxes.filter((each) => each.value).map((each) => Number(each.value));
    // Two who share second place fill the third as well.
    let place = 1;
    while (taken.includes(place)) place += taken.filter((each) => each === place).length;
    box.value = box.value ? "" : place;
  });
})();
