// J and K lead to the next and the previous case. On a keyboard with another script, the keys in their places do.
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, textarea, select, dialog")) return;
  const key = /^[a-z]$/i.test(event.key) ? event.key : event.code.replace("Key", "");
  if (/^[jk]$/i.test(key)) document.querySelector(`a[aria-keyshortcuts=${key.toLowerCase()}]`)?.click();
});
