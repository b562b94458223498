// Keyboard shortcuts, saved drafts and the break's countdown. Rater pages work without any of it.

const form = document.getElementById("next");
const groups = [...document.querySelectorAll(".group")];
document.documentElement.classList.add("keys");

function activate(group) {
  for (const other of groups) other.classList.toggle("active", other === group);
  for (const asked of document.querySelectorAll(".asked")) asked.classList.toggle("active", asked.contains(group));
}

function isOpen(group) {
  if (group.closest(".asked").querySelector(".main :checked:not([value=answer])")) return false;
  return !group.querySelector(":checked") && !group.querySelector("[type=number]")?.value;
}

function choose(key) {
  const active = document.querySelector(".group.active");
  const wanted = `[data-key="${CSS.escape(key)}"]`;
  const radio = active?.querySelector(wanted) ?? active?.closest(".asked").querySelector(`.main ${wanted}`);
  if (!radio) return false;
  radio.click();
  radio.focus({ preventScroll: true });
  moveOn();
  return true;
}

function moveOn() {
  const next = groups.find(isOpen);
  if (!next) return;
  activate(next);
  next.scrollIntoView({ block: "nearest" });
  next.querySelector("[type=number]")?.focus();
}

function step(by) {
  const shown = [...document.querySelectorAll(".group")];
  const next = shown[shown.findIndex((group) => group.matches(".active")) + by];
  (next?.querySelector(":checked") ?? next?.querySelector("input"))?.focus();
}

// A typeset formula would be copied as loose symbols.
function selectedText() {
  const selection = getSelection();
  const formulas = [...document.querySelectorAll("math")].filter((one) => selection.containsNode(one, true));
  if (!formulas.length) return selection.toString();
  const range = selection.getRangeAt(0).cloneRange();
  if (formulas[0].contains(range.startContainer)) range.setStartBefore(formulas[0]);
  if (formulas.at(-1).contains(range.endContainer)) range.setEndAfter(formulas.at(-1));
  const copy = range.cloneContents();
  copy.querySelectorAll(".written").forEach((one) => one.remove());
  copy.querySelectorAll("math").forEach((one) => one.replaceWith(one.dataset.written));
  return copy.textContent;
}

function quoteSelection(question) {
  const box = question?.querySelector("[name$='.quote']");
  if (!box) return;
  box.value = selectedText().trim() || box.value;
  box.dispatchEvent(new Event("input", { bubbles: true }));
  box.focus();
}

function onKey(event) {
  const { key, target } = event;
  const writing = target.matches("textarea");
  const commanded = event.ctrlKey || event.metaKey;
  // The keys may have moved on, but a reason is for the question just answered.
  const question = target.closest(".question") ?? document.querySelector(".group.active")?.closest(".question");
  if (event.isComposing || event.altKey || (target.form && target.form !== form)) return;
  if (key === "Enter" && !commanded && target.matches("[type=number]") && groups.some(isOpen)) {
    moveOn();
    if (document.activeElement === target && target.value) target.blur();
  } else if (key === "Enter" && (commanded || !(writing || target.matches("a, button, summary, select")))) {
    // A held key must not answer for a page that the rater has not seen.
    if (!event.repeat) form.querySelector("button").click();
  } else if (commanded || target.matches("textarea, select, [type=number]")) {
    return;
  } else if (key === "r") {
    question?.querySelector("textarea")?.focus();
  } else if (key === "q") {
    quoteSelection(question);
  } else if (key === "j" || key === "k") {
    step(key === "j" ? 1 : -1);
  } else if (key === "i") {
    document.querySelector(".guide")?.toggleAttribute("open");
    window.scrollTo(0, 0);
  } else if (!choose(key)) {
    return;
  }
  event.preventDefault();
}

// One draft for each link. It is replaced by the next task's, and removed once the rater has moved on.
function keepDraft() {
  const task = form?.querySelector("[name=_task]")?.value;
  const store = `juryroom-draft:${location.pathname.slice(-9)}`;
  const draft = JSON.parse(localStorage.getItem(store));
  const waiting = document.querySelector("[data-step=wait]");
  if (!waiting && (!task || draft?._task !== task)) localStorage.removeItem(store);
  if (waiting || !task) return;
  // A page that came back with an error already holds the newest answers.
  if (draft?._task === task && !form.querySelector(".errorlist")) {
    for (const field of form.querySelectorAll("input:not([type=hidden]), textarea")) {
      if (field.matches("[type=radio], [type=checkbox]")) field.checked = draft[field.name] === field.value;
      else field.value = draft[field.name] ?? "";
    }
  }
  form.addEventListener("input", () => {
    localStorage.setItem(store, JSON.stringify(Object.fromEntries(new FormData(form))));
  });
}

function countDown(clock) {
  const end = Date.now() + 1000 * Number(clock.dataset.seconds);
  const tick = () => {
    const left = Math.max(0, Math.ceil((end - Date.now()) / 1000));
    const parts = [Math.floor(left / 3600), Math.floor(left / 60) % 60, left % 60].slice(left >= 3600 ? 0 : 1);
    clock.textContent = parts.map((part, index) => String(part).padStart(index ? 2 : 1, "0")).join(":");
    form.querySelector("button").disabled = left > 0;
    if (left) setTimeout(tick, 250);
  };
  tick();
}

if (form) document.addEventListener("keydown", onKey);
for (const group of groups) group.addEventListener("focusin", () => activate(group));
// Answering a part takes back "can't tell".
for (const parts of document.querySelectorAll(".parts")) {
  parts.addEventListener("input", () => (parts.parentElement.querySelector("[value=answer]").checked = true));
}
document.querySelectorAll("[data-seconds]").forEach(countDown);
try {
  keepDraft();
} finally {
  // Reached even where the browser forbids storage.
  activate(groups.find(isOpen) ?? groups[0]);
}
