// Menus, dialogs, filters and selections. The browser does most of this by itself, and these are the finishing touches.

// A menu closes when anything else is clicked, when it opens a dialog, and on Escape.
const openMenus = () => document.querySelectorAll("details.menu[open]");

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("button[commandfor]");
  for (const menu of openMenus()) if (opener || !menu.contains(target)) menu.open = false;
  if (!opener || "commandForElement" in opener) return;
  // Browsers from before 2026 do not know the `command` attribute.
  const dialog = document.getElementById(opener.getAttribute("commandfor"));
  if (opener.getAttribute("command") === "close") dialog.close();
  else dialog.showModal();
});

document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  for (const menu of openMenus()) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
});

// A filter applies as soon as it is chosen. Typed text waits for Enter.
document.addEventListener("change", ({ target }) => {
  if (target.matches(".filter-bar :is(select, [type=checkbox])")) target.form.requestSubmit();
});

document.addEventListener("change", ({ target }) => {
  if (!target.form?.querySelector(".selection")) return;
  const { form } = target;
  const boxes = [...form.querySelectorAll("td.select input")];
  const wholePage = form.querySelector("th.select input");
  const allPages = form.elements.all_matching;
  if (target === wholePage) for (const box of boxes) box.checked = wholePage.checked;
  if (target === allPages && allPages.checked) for (const box of boxes) box.checked = true;
  const ticked = boxes.filter((box) => box.checked).length;
  wholePage.checked = ticked === boxes.length;
  wholePage.indeterminate = ticked > 0 && ticked < boxes.length;
  if (allPages && !wholePage.checked) allPages.checked = false;
  const count = form.querySelector(".selection output");
  count.textContent = count.dataset.text.replace("{count}", allPages?.checked ? allPages.dataset.count : ticked);
});
