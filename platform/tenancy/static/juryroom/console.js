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
