// An upload or a search takes a while, so the button that started it shows that it is busy.
document.addEventListener("submit", ({ submitter }) => {
  if (submitter?.closest(".bring")) submitter.setAttribute("aria-busy", "true");
});
addEventListener("pageshow", () => {
  for (const busy of document.querySelectorAll(".bring [aria-busy]")) busy.removeAttribute("aria-busy");
});
