for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", () => {
    button.parentElement.querySelector("textarea").select();
    // Unlike navigator.clipboard, this also works on a club's network without HTTPS.
    if (document.execCommand("copy")) button.textContent = button.dataset.copy;
  });
}
