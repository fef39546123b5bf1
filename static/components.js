// Copies a secret that is shown once. Over plain HTTP there is no clipboard, so it is only selected.
document.addEventListener("click", async ({ target }) => {
  if (!target.matches(".secret button")) return;
  const secret = target.previousElementSibling;
  getSelection().selectAllChildren(secret);
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(secret.textContent);
  target.textContent = "Copied";
});

// A wide table scrolls sideways, which a keyboard can do only if something in it takes the focus.
htmx.onLoad(() => {
  for (const table of document.querySelectorAll(".table:not(:has(a, button, summary))")) table.tabIndex = 0;
});
