// Copies the command on a button. Where that is denied, it selects the command.

document.addEventListener("click", async ({ target }) => {
  const button = /** @type {Element} */ (target).closest("button.copy");
  if (!button) return;
  try {
    await navigator.clipboard.writeText(button.textContent ?? "");
    button.classList.add("copied");
    setTimeout(() => button.classList.remove("copied"), 2000);
  } catch {
    getSelection()?.selectAllChildren(button);
  }
});
