// Tells the server how long this page has been worked on. Time stops when it is closed, left alone for long,
// or left for another task's tab.

(() => {
  const form = document.querySelector("form[data-timed]");
  if (!form) return;
  const BEAT = 15_000;
  const IDLE = 300_000;
  const task = form.querySelector("[name=_task]")?.value;
  let counted = Date.now();
  let lastInput = counted;
  let unsent = 0;

  function count() {
    const now = Date.now();
    unsent += Math.max(0, Math.min(now, lastInput + IDLE) - counted);
    counted = now;
  }

  function take() {
    count();
    const seconds = unsent / 1000;
    unsent = 0;
    return seconds;
  }

  async function beat() {
    const seconds = take();
    if (!seconds) return;
    const body = new URLSearchParams({ _beat: task, _active: seconds });
    const answer = await fetch(location.pathname, { method: "POST", body, keepalive: true }).catch(() => null);
    if (answer?.status !== 204) unsent += 1000 * seconds;
  }

  const tabs = new BroadcastChannel("active time");
  tabs.onmessage = () => {
    count();
    lastInput = 0;
  };
  for (const name of ["pointerdown", "pointermove", "keydown", "input", "scroll"]) {
    const touch = () => {
      count();
      lastInput = counted;
      tabs.postMessage("in use");
    };
    addEventListener(name, touch, { capture: true, passive: true });
  }
  addEventListener("pageshow", () => (counted = lastInput = Date.now()));
  addEventListener("submit", ({ target }) => {
    if (!target.matches("[data-timed]")) return;
    const field = target.querySelector("[name=_active]") ?? target.appendChild(document.createElement("input"));
    // A second click replaces the first request, so it carries that one's time too.
    Object.assign(field, { type: "hidden", name: "_active", value: Number(field.value) + take() });
    lastInput = 0;
  });
  if (!task) return;
  setInterval(beat, BEAT);
  addEventListener("pagehide", beat);
  document.addEventListener("visibilitychange", () => document.hidden && beat());
})();
