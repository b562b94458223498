// Saved drafts and the break's countdown. Rater pages work without either.

const form = document.getElementById("next");

function unfold(field) {
  const fold = field?.closest("details");
  if (fold) fold.open = true;
  return field;
}

// One draft for each link. It is replaced by the next task's, and removed once its own task cannot come back.
function keepDraft() {
  const task = form?.querySelector("[name=_task]")?.value;
  const store = `juryroom-draft:${location.pathname.slice(-9)}`;
  const draft = JSON.parse(localStorage.getItem(store));
  const mayComeBack = document.querySelector("[data-step=wait], [data-step=consent], [data-unanswered]");
  if (mayComeBack) return;
  if (!task || draft?._task !== task) localStorage.removeItem(store);
  if (!task) return;
  // A page that came back with an error already holds the newest answers.
  if (draft?._task === task && !form.querySelector(".errorlist")) {
    for (const field of form.querySelectorAll("input:not([type=hidden]), textarea")) {
      if (field.matches("[type=radio], [type=checkbox]")) field.checked = draft[field.name] === field.value;
      else field.value = draft[field.name] ?? "";
      if (field.matches("textarea") && field.value) unfold(field);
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

// Answering a part takes back "can't tell".
for (const parts of document.querySelectorAll(".parts")) {
  parts.addEventListener("input", () => (parts.parentElement.querySelector("[value=answer]").checked = true));
}
// Whoever asks to write can start at once.
for (const fold of document.querySelectorAll(".reason details")) {
  fold.querySelector("summary").addEventListener("click", (event) => {
    if (fold.open) return;
    event.preventDefault();
    unfold(fold.querySelector("textarea")).focus();
  });
}
document.querySelectorAll("[data-seconds]").forEach(countDown);
// The notice is about the answer that was just sent, so a reload must not repeat it.
if (location.search === "?already-answered") history.replaceState(null, "", location.pathname);
// Last, as it throws where the browser forbids storage.
keepDraft();
