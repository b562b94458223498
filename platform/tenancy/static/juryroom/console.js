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
  if (!navigator.clipboard) {
    const field = target.parentElement.querySelector("input, textarea");
    field.focus();
    field.select();
    return;
  }
  await navigator.clipboard.writeText(target.dataset.copy);
  const label = target.textContent;
  target.textContent = copied;
  setTimeout(() => (target.textContent = label), 1500);
});

// On Back, the browser loads a page afresh, and then puts into it the values that its form had before. Those were
// based on the version of that time, so the form must send that one, or it would revert what was saved since. The
// CSRF token goes with it, as that is how the server knows the page's own edits from other people's.
const valuesOf = (form) => new URLSearchParams(new FormData(form)).toString();

function holdsEarlierValues(form) {
  const asServed = form.cloneNode(true);
  asServed.reset();
  return valuesOf(form) !== valuesOf(asServed);
}

function keepEditVersions() {
  const origins = { ...history.state?.editOrigins };
  for (const version of document.querySelectorAll("form [name=_version]")) {
    const { form } = version;
    const token = form.elements.csrfmiddlewaretoken;
    const address = form.getAttribute("action") ?? "";
    const earlier = origins[address];
    if (earlier && earlier.version !== version.value && holdsEarlierValues(form)) {
      version.value = earlier.version;
      token.value = earlier.token;
    }
    origins[address] = { version: version.value, token: token.value };
  }
  if (Object.keys(origins).length) history.replaceState({ ...history.state, editOrigins: origins }, "");
}

// Browsers put the values back as late as just after this event.
addEventListener("pageshow", () => setTimeout(keepEditVersions));

// A part that refreshes itself keeps the keyboard's place, and what was unfolded.
const REACHABLE = "a[href], button, summary, input, select, textarea, [tabindex]";
const nameOf = (one) => [one.tagName, one.getAttribute("href") ?? (one.dataset.key || one.name || one.textContent)].join();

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
