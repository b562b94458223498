// Dragging the rows of a ranking. The radio buttons stay the answer, and the rows follow them.

function makeSortable(list) {
  const rows = () => [...list.children];
  const rankOf = (row) => Number(row.querySelector(":checked")?.value ?? 0);
  const give = (row, rank) => row.querySelectorAll("input").forEach((radio) => (radio.checked = radio.value == rank));
  let before = new Map(rows().map((row) => [row, rankOf(row)]));

  function settle() {
    before = new Map(rows().map((row) => [row, rankOf(row)]));
    if (!rows().every(rankOf)) return;
    const focused = document.activeElement;
    list.append(...rows().sort((a, b) => rankOf(a) - rankOf(b)));
    if (list.contains(focused)) focused.focus({ preventScroll: true });
  }

  // A rank that is taken changes places with the row that had it.
  list.addEventListener("input", ({ target }) => {
    const row = target.closest(".part");
    const other = rows().find((each) => each !== row && rankOf(each) === rankOf(row));
    if (other) give(other, before.get(row));
    settle();
  });

  for (const row of rows()) {
    const handle = row.firstElementChild;
    handle.classList.add("handle");
    handle.addEventListener("pointerdown", (start) => {
      const drag = new AbortController();
      let moved = false;
      start.preventDefault();
      row.classList.add("dragged");
      const onMove = ({ clientY }) => {
        moved ||= Math.abs(clientY - start.clientY) > 5;
        const middle = (each) => each.getBoundingClientRect().top + each.offsetHeight / 2;
        // The other rows move, as moving this one would end a touch.
        for (const other of rows()) {
          const above = rows().indexOf(other) < rows().indexOf(row);
          if (other !== row && above && clientY < middle(other) && other === row.previousElementSibling) row.after(other);
          if (other !== row && !above && clientY > middle(other) && other === row.nextElementSibling) row.before(other);
        }
      };
      const onEnd = (end) => {
        drag.abort();
        row.classList.remove("dragged");
        if (!moved || end.type === "pointercancel") return settle();
        rows().forEach(() => onMove(end));
        rows().forEach((each, place) => give(each, place + 1));
        row.querySelector(":checked").dispatchEvent(new Event("input", { bubbles: true }));
      };
      addEventListener("pointermove", onMove, { signal: drag.signal });
      for (const type of ["pointerup", "pointercancel"]) addEventListener(type, onEnd, { signal: drag.signal });
    });
  }
  settle();
}

document.querySelectorAll(".ranking .parts").forEach(makeSortable);
