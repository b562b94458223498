// Keyboard shortcuts, saved drafts and the break's countdown. Rater pages work without any of it.

const form = document.getElementById("next");
const questions = [...document.querySelectorAll(".question")];
document.documentElement.classList.add("keys");

function activate(question) {
  for (const other of questions) other.classList.toggle("active", other === question);
}

function unanswered() {
  return questions.find((question) => !question.querySelector("input:checked"));
}

function choose(number) {
  const radio = document.querySelectorAll(".question.active input[type=radio]")[number - 1];
  radio?.click();
  radio?.focus({ preventScroll: true });
  const next = unanswered();
  if (next && radio) {
    activate(next);
    next.scrollIntoView({ block: "nearest" });
  }
}

function onKey(event) {
  const { key, target } = event;
  const typing = target.matches("textarea");
  const commanded = event.ctrlKey || event.metaKey;
  if (event.isComposing || event.altKey) return;
  if (key === "Enter" && (commanded || !(typing || target.matches("a, button, summary")))) {
    // A held key must not answer for a page that the rater has not seen.
    if (!event.repeat) form.querySelector("button").click();
  } else if (typing || commanded) {
    return;
  } else if (/^[1-7]$/.test(key)) {
    choose(Number(key));
  } else if (key === "r") {
    // The number keys may have moved on, but the reason is for the question just answered.
    (target.closest(".question") ?? document.querySelector(".question.active"))?.querySelector("textarea")?.focus();
  } else if (key === "i") {
    document.querySelector(".guide")?.toggleAttribute("open");
    window.scrollTo(0, 0);
  } else {
    return;
  }
  event.preventDefault();
}

// One draft for each link. It is replaced by the next task's, and removed when no task is showing.
function keepDraft() {
  const task = form?.querySelector("[name=_task]")?.value;
  const store = `juryroom-draft:${location.pathname.slice(-9)}`;
  const draft = JSON.parse(localStorage.getItem(store));
  if (!task || draft?._task !== task) localStorage.removeItem(store);
  if (!task) return;
  // A page that came back with an error already holds the newest answers.
  if (draft?._task === task && !form.querySelector(".errorlist")) {
    for (const field of form.querySelectorAll("input[type=radio], textarea")) {
      if (field.type === "radio") field.checked = draft[field.name] === field.value;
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
for (const question of questions) question.addEventListener("focusin", () => activate(question));
document.querySelectorAll("[data-seconds]").forEach(countDown);
try {
  keepDraft();
} finally {
  // Reached even where the browser forbids storage.
  activate(unanswered() ?? questions[0]);
}
