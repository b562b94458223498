// If the server refuses what a dialog sent, the dialog opens again with the reason, and with all that was typed or ticked.
const LAST_SENT = "juryroom-last-sent";
// The version goes with the values, or they could undo what a colleague has saved since.
const KEPT_FIELDS = "select, textarea, [name=_version], input:not([type=hidden], [type=password], [type=file])";
const canBeKept = (field) => field.name && field.matches(KEPT_FIELDS);
const isTick = (field) => field.matches("[type=checkbox], [type=radio]");

document.addEventListener("submit", ({ target, submitter }) => {
  const dialog = submitter?.closest("dialog");
  if (!dialog || target.method !== "post") return sessionStorage.removeItem(LAST_SENT);
  const fields = [...target.elements].filter((field) => canBeKept(field) && (!isTick(field) || field.checked));
  const values = fields.map(({ name, value }) => [name, value]);
  sessionStorage.setItem(LAST_SENT, JSON.stringify({ path: location.pathname, dialog: dialog.id, values }));
});

function reopenRefusedDialog() {
  const sent = JSON.parse(sessionStorage.getItem(LAST_SENT));
  sessionStorage.removeItem(LAST_SENT);
  const errors = document.querySelectorAll("main > .notice.error");
  const dialog = sent?.path === location.pathname && errors.length && document.getElementById(sent.dialog);
  if (!dialog) return;
  const form = dialog.closest("form") ?? dialog.querySelector("form");
  for (const field of [...form.elements].filter(canBeKept)) {
    const values = sent.values.filter(([name]) => name === field.name).map(([, value]) => value);
    if (isTick(field)) field.checked = values.includes(field.value);
    else if (values.length === 1) field.value = values[0];
  }
  showSelection(form);
  dialog.querySelector("header").after(...errors);
  dialog.showModal();
}

reopenRefusedDialog();
