// Which rows are shown, and how. The address holds all of it, so that Back and bookmarks work:
// #verdict=broken&note=parked&title=Home&q=words&sort=-url&page=2&column=owner

const PAGE_SIZE = 200;
const FILTERS = [...Object.keys(FACETS), "title", "q"];

let view = new URLSearchParams();

function readAddress() {
  view = new URLSearchParams(location.hash.slice(1));
}

/** Sets each key of `changes` to a value or a list of them, and goes back to the first page. */
function changeView(changes, { replace = false } = {}) {
  for (const [key, values] of Object.entries({ page: [], ...changes })) {
    view.delete(key);
    for (const value of [values].flat()) if (value !== "") view.append(key, value);
  }
  try {
    history[replace ? "replaceState" : "pushState"](null, "", `#${view}`);
  } catch {
    // A sandboxed preview has no address to change, and the view works without one.
  }
  dispatchEvent(new Event("viewchange"));
}

function toggle(key, value, others = {}) {
  const values = view.getAll(key);
  const next = values.includes(value) ? values.filter(each => each !== value) : [...values, value];
  changeView({ [key]: next, ...others });
}

const noFilters = () => Object.fromEntries(FILTERS.map(key => [key, []]));
const isPicked = (key, value) => view.getAll(key).includes(value);
const isGrouped = () => view.getAll("fault").join() === "duplicate";

function sortOrder() {
  const sort = view.get("sort") ?? "line";
  return { key: sort.replace(/^-/, ""), direction: sort.startsWith("-") ? -1 : 1 };
}

let lastSort = {};

/** Rows without a value come last either way, and equal ones keep the list's order. */
function sortedRows(column, direction) {
  if (lastSort.key === column.key && lastSort.direction === direction) return lastSort.rows;
  const values = rows.map(column.value);
  const collator = new Intl.Collator(undefined, { numeric: true });
  // The collator takes "Chapter 01" and "Chapter 1" for the same, which they are not.
  const compare = (a, b) =>
    typeof a === "number" && typeof b === "number" ? a - b : collator.compare(a, b) || (a < b ? -1 : 1);
  const distinct = [...new Set(values)].filter(value => value !== undefined).sort(compare);
  const ranks = new Map(distinct.map((value, rank) => [value, rank * direction]));
  const ranked = rows.map((row, index) => [ranks.get(values[index]) ?? rows.length, row]);
  lastSort = { key: column.key, direction, rows: ranked.sort((a, b) => a[0] - b[0]).map(pair => pair[1]) };
  return lastSort.rows;
}

/** Any part of the columns' text matches. Our own labels match from a word's start only. */
function searchTest(columns) {
  const words = fold(view.get("q") ?? "").split(/\s+/).filter(Boolean);
  const shown = columns.map(column => column.key).join("\n");
  const gather = (row, kind) => columns.flatMap(column => column[kind]?.(row) ?? []).join(" ");
  return row => words.every(word => {
    if (row.searched?.shown !== shown) {
      const text = gather(row, "text");
      const decoded = text.includes("%") ? decodeEscapes(text) : "";
      const labels = gather(row, "labels").replace(/[“”]/g, "");
      row.searched = { shown, text: fold(`${text} ${decoded}`), labels: fold(` ${labels}`) };
    }
    return row.searched.text.includes(word) || row.searched.labels.includes(` ${word}`);
  });
}

/**
 * The rows that pass every filter, and how many each choice of each facet would give.
 * Choices within a facet add up, so a facet's counts heed every filter but its own.
 */
function select(columns) {
  const { key, direction } = sortOrder();
  const names = Object.keys(FACETS);
  const picks = names.map(name => [name, view.getAll(name)]).filter(([, kinds]) => kinds.length);
  const counts = Object.fromEntries(names.map(name => [name, new Map()]));
  const title = view.get("title");
  const isFound = searchTest(columns);
  const found = [];
  for (const row of sortedRows(columns.find(column => column.key === key) ?? columns[0], direction)) {
    if (title !== null && !(row.sharers && row.fields.title === title)) continue;
    const missed = picks.filter(([name, kinds]) => !row.tags[name].some(kind => kinds.includes(kind)));
    if (missed.length > 1 || !isFound(row)) continue;
    if (!missed.length) found.push(row);
    for (const name of missed.length ? [missed[0][0]] : names) {
      for (const kind of row.tags[name]) counts[name].set(kind, (counts[name].get(kind) ?? 0) + 1);
    }
  }
  return { found: isGrouped() ? groupByTitle(found).flat() : found, counts };
}
