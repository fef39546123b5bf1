// Marks the chosen mention, and lets its concepts be closed where they cover the text.
document.addEventListener("click", ({ target }) => {
  const mention = target.closest(".reading a.mention");
  if (!mention && !target.closest("#concepts .close")) return;
  document.querySelector("a.mention[aria-current]")?.removeAttribute("aria-current");
  mention?.setAttribute("aria-current", "true");
  document.querySelector("#concepts").classList.toggle("closed", !mention);
}, true);
