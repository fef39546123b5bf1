// Copies a secret that is shown once. Over plain HTTP there is no clipboard, so it is only selected.
document.addEventListener("click", async ({ target }) => {
  if (!target.matches(".secret button")) return;
  const secret = target.previousElementSibling;
  getSelection().selectAllChildren(secret);
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(secret.textContent);
  target.textContent = "Copied";
});
