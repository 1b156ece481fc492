// Builds the page once the data has been read, and draws it again whenever the view changes.

let found = []; // the rows that pass the filters

function draw() {
  const focused = document.activeElement;
  const columns = currentColumns();
  const selection = select(columns);
  found = selection.found;
  for (const counter of counters) counter(selection.counts);
  showSearch();
  showActiveFilters();
  showColumnChoice();
  showHead(columns);
  showPage(found, columns);
  if (byId("list").getBoundingClientRect().top < 0) byId("list").scrollIntoView();
  // What had the focus may have been drawn anew, or be gone. The pager below the table is now far off.
  if (!focused.isConnected) {
    const successor = byId(focused.id.replace("-below", "")) ?? byId("range");
    successor.focus({ preventScroll: true });
  }
}

function showSearch() {
  const words = view.get("q") ?? "";
  if (byId("search").value !== words) byId("search").value = words;
}

/** A browser scrolls what has the focus into the window, which may be beneath the toolbar. */
function uncoverFocus({ target }) {
  if (!target.matches(":focus-visible")) return; // a click must not move its own target
  requestAnimationFrame(() => {
    const covered = byId("toolbar").getBoundingClientRect().bottom - target.getBoundingClientRect().top;
    if (covered > 0) scrollBy(0, -covered - 8);
  });
}

function followAddress() {
  readAddress();
  draw();
}

document.addEventListener("DOMContentLoaded", () => {
  readData(byId("data").textContent);
  byId("data").remove();
  buildSummary();
  buildColumnChoice();
  document.querySelector("main").hidden = false;
  // Typing makes one step for Back, and not one for each letter.
  byId("search").oninput = ({ target }) => changeView({ q: target.value }, { replace: view.has("q") });
  byId("download").onclick = () => downloadCsv(found);
  byId("scroller").addEventListener("focusin", uncoverFocus);
  addEventListener("viewchange", draw);
  addEventListener("hashchange", followAddress);
  addEventListener("pageshow", showSearch);
  // Paper has no next page to click.
  addEventListener("beforeprint", () => showRows(found, currentColumns(), 0, PRINTED_ROWS));
  addEventListener("afterprint", () => showPage(found, currentColumns()));
  followAddress();
});
