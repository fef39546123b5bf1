// Reading and correcting: which mention is open, its panel, and the keys that press its buttons.
(() => {
  const one = (selector) => document.querySelector(selector);
  const mentions = () => [...document.querySelectorAll(".reading #view a.mention")];
  const addressOf = (mention) => new URL(mention.href).pathname;
  let current = null; // the open mention's address and place, which outlast a reload of the text
  let decided = null; // the address of the latest correction, until the text has been read again
  let loading = 0;
  let fading, selecting;

  async function show(address) {
    const panel = one("#concepts");
    // Until the new panel is here, no key or click may decide about the previous mention.
    panel.inert = true;
    const turn = ++loading;
    await htmx.ajax("GET", address, { source: panel, target: panel }).catch(() => {});
    if (turn !== loading) return;
    panel.inert = false;
    panel.classList.remove("closed");
    panel.scrollTop = 0;
    panel.querySelector("[autofocus]")?.focus();
  }

  function mark(mention) {
    one("a.mention[aria-current]")?.removeAttribute("aria-current");
    mention?.setAttribute("aria-current", "true");
    current = mention && { address: addressOf(mention), place: mentions().indexOf(mention) };
  }

  function open(mention) {
    mark(mention);
    mention.focus({ preventScroll: true });
    mention.scrollIntoView({ block: "nearest" });
    return show(mention.href);
  }

  function close() {
    one("a.mention[aria-current]")?.focus();
    mark(null);
    const panel = one("#concepts");
    panel.classList.add("closed");
    panel.replaceChildren(...(prompt ? [prompt] : []));
  }

  function step(by) {
    const all = mentions();
    const inSight = all.findIndex((mention) => mention.getBoundingClientRect().top > 0);
    const next = all[current ? current.place + by : Math.max(inSight, 0)];
    if (next) open(next);
    else one(`#view a[rel=${by > 0 ? "next" : "prev"}]`)?.focus();
  }

  function addSelection() {
    const selection = getSelection();
    const text = selection.toString().trim();
    if (!text || text.length > 300) return;
    const range = selection.getRangeAt(0).cloneRange();
    const passage = range.startContainer.parentElement.closest("[data-add] [data-start]");
    if (!passage) return;
    range.collapse(true);
    range.setStart(passage, 0);
    const near = Number(passage.dataset.start) + [...range.toString()].length;
    mark(null);
    show(`${passage.closest("[data-add]").dataset.add}?${new URLSearchParams({ text, near })}`);
  }

  function add() {
    const inSight = [...document.querySelectorAll("[data-add]")].find((own) => own.getBoundingClientRect().bottom > 100);
    const card = document.activeElement.closest("[data-add]") ?? one("[data-add]:has([aria-current])") ?? inSight;
    if (card) show(card.dataset.add);
  }

  function press(key) {
    const panel = one("#concepts");
    const named = [...document.querySelectorAll(`[aria-keyshortcuts="${CSS.escape(key)}"]`)];
    const control = named.find((own) => own.offsetParent && !(panel?.inert && panel.contains(own)));
    if (control?.type === "search") control.focus();
    else control?.click();
    return Boolean(control);
  }

  function say(html) {
    const outcome = one("#outcome");
    if (html) outcome.innerHTML = html;
    outcome.classList.remove("faded");
    clearTimeout(fading);
    fading = setTimeout(() => outcome.classList.add("faded"), 10_000);
  }

  if (!one("#view")) return;
  htmx.config.defaultSettleDelay = 0; // or a quick key would press a button that htmx has yet to wire
  const prompt = one("#concepts .prompt");
  const isQueue = Boolean(one(".queue"));
  const keys = { j: () => step(1), k: () => step(-1), m: add };

  document.addEventListener("click", (event) => {
    const { target } = event;
    document.querySelectorAll("details.menu[open]").forEach((menu) => (menu.open = menu.contains(target)));
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    const link = target.closest(".reading #view :is(a.mention, a.add)");
    if (link) event.preventDefault();
    if (target.closest("[data-start]") && !getSelection().isCollapsed) return;
    // Enter on a mention leads into its panel, which is far away in the order of the Tab key.
    if (link?.matches(".mention")) open(link).then(() => event.detail || one("#concepts").focus({ preventScroll: true }));
    else if (link) show(link.href);
    else if (target.closest("#concepts .close")) close();
  });
  document.addEventListener("selectionchange", () => {
    clearTimeout(selecting);
    selecting = setTimeout(addSelection, 350);
  });
  // Dragging across a highlighted name selects its words, and does not carry the link off.
  document.addEventListener("mousedown", ({ target }) => target.matches?.("a.mention") && (target.draggable = false));

  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.toLowerCase();
    const menu = one("details.menu[open]");
    if (key === "escape" && menu) {
      menu.open = false;
      menu.querySelector("summary").focus();
    } else if (key === "escape" && one("#concepts")) close();
    else if (key === "enter" && event.target.matches(".concept-search")) one("#concepts").focus();
    else if (event.target.matches("input:not([type=checkbox]), textarea, select") || menu) return;
    else if (key in keys && one("#concepts")) {
      event.preventDefault();
      keys[key]();
    } else if (!event.repeat && press(key)) event.preventDefault();
  });

  document.addEventListener("htmx:beforeRequest", ({ detail }) => {
    if (detail.elt.id === "decision") one("#concepts").inert = true;
  });
  document.addEventListener("changed", ({ detail }) => (decided = detail.address ?? decided));
  document.addEventListener("htmx:afterSwap", ({ target }) => {
    if (target.id === "outcome") say();
    if (target.id === "concepts" && document.activeElement === document.body) target.focus({ preventScroll: true });
    if (target.id !== "view" || !one("#concepts")) return;
    const all = mentions();
    const at = (address) => all.find((mention) => addressOf(mention) === address);
    if (decided === null) return mark(at(current?.address));
    // In the queue a decided mention is gone, and the next one has its place.
    const next = at(decided) ?? (isQueue && (all[current?.place ?? 0] ?? all.at(-1)));
    decided = null;
    one("#concepts").inert = false;
    if (next) open(next);
    else close();
  });
  for (const name of ["htmx:responseError", "htmx:sendError"]) {
    document.addEventListener(name, ({ detail }) => {
      if (detail.elt.id === "progress") return;
      if (one("#concepts")) one("#concepts").inert = false;
      say('<div class="toast error">That did not work. Reload the page, and try again.</div>');
    });
  }
  if (isQueue && mentions().length && matchMedia("(min-width: 50rem)").matches) {
    mark(mentions()[0]);
    show(mentions()[0].href);
  }
})();
