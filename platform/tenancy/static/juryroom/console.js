// Conveniences for the console. Every form works without them.

const { copied } = document.currentScript.dataset;

document.querySelector("form[data-submit-at-once]")?.submit();

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("click", async ({ target }) => {
  if (!target.dataset?.copy) return;
  // Browsers offer the clipboard only over HTTPS or on localhost. Elsewhere, leave the text selected.
  const field = target.parentElement.querySelector("input, textarea");
  field.select();
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(target.dataset.copy);
  const label = target.textContent;
  target.textContent = copied;
  setTimeout(() => (target.textContent = label), 1500);
});

// A part that refreshes itself keeps the keyboard's place, and what was unfolded.
const REACHABLE = "a[href], button, summary, input, select, textarea, [tabindex]";
const nameOf = (one) => [one.tagName, one.getAttribute("href") ?? (one.name || one.textContent)].join();

document.addEventListener("htmx:beforeSwap", ({ detail: { target } }) => {
  const place = (one) => [nameOf(one), alike(nameOf(one)).indexOf(one)];
  const alike = (name) => [...document.querySelectorAll(REACHABLE)].filter((one) => nameOf(one) === name);
  const folds = [...target.querySelectorAll("details > summary")].map((one) => [...place(one), one.parentElement.open]);
  const focused = target.contains(document.activeElement) && place(document.activeElement);
  document.addEventListener(
    "htmx:afterSwap",
    () => {
      for (const [name, at, open] of folds) alike(name)[at]?.parentElement.toggleAttribute("open", open);
      if (focused) alike(focused[0])[focused[1]]?.focus({ preventScroll: true });
    },
    { once: true },
  );
});
