// The table, with its headings, its pages and the choice of further columns.

const DRAG_PIXELS = 4;
const PRINTED_ROWS = 5000;

/** The list's own columns first. */
function furtherFields() {
  const inTable = [...COLUMNS.map(column => column.key), "outcome", "detail", "notes", "redirects"];
  const ours = crawl.fields.filter(field => !inTable.includes(field) && rows.some(row => Object.hasOwn(row.fields, field)));
  return [...new Set([...crawl.columns.filter(field => crawl.fields.includes(field)), ...ours])];
}

function currentColumns() {
  return [
    ...COLUMNS.filter(column => column.key !== "change" || crawl.totals.compared),
    ...view.getAll("column").filter(field => crawl.fields.includes(field)).map(furtherColumn),
  ];
}

function buildColumnChoice() {
  const boxes = furtherFields().map(field => {
    const onchange = () => toggle("column", field, { page: view.getAll("page") });
    return element("label", {}, element("input", { type: "checkbox", value: field, onchange }), isolated(labelOf(field)));
  });
  byId("columns").append(element("div", {}, boxes));
  byId("choose").hidden = !boxes.length;
  byId("choose").onclick = () => {
    byId("columns").hidden = !byId("columns").hidden;
    byId("choose").setAttribute("aria-expanded", !byId("columns").hidden);
  };
}

function showColumnChoice() {
  for (const box of byId("columns").querySelectorAll("input")) box.checked = isPicked("column", box.value);
}

const cellTag = (tag, column) => `${tag}.${column.further ? "further" : column.key}`;

function showHead(columns) {
  const { key: sorted, direction } = sortOrder();
  byId("head").replaceChildren(...columns.map(column => {
    const { key, heading } = column;
    const onclick = () => changeView({ sort: key === sorted && direction > 0 ? `-${key}` : key });
    const renamed = !column.further && labelOf(key) !== key;
    const node = element(cellTag("th", column), { scope: "col" },
      element("button", { id: `sort-${key}`, onclick }, renamed ? labelOf(key) : heading));
    if (key === sorted) node.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    return node;
  }));
  byId("scroller").style.setProperty("--further", columns.filter(column => column.further).length);
}

function showPage(found, columns) {
  const pages = Math.max(Math.ceil(found.length / PAGE_SIZE), 1);
  const page = Math.min(Math.max(parseInt(view.get("page"), 10) || 1, 1), pages);
  showRows(found, columns, (page - 1) * PAGE_SIZE, PAGE_SIZE);
  for (const place of ["", "-below"]) {
    const pager = byId(`pager${place}`);
    pager.hidden = pages === 1;
    pager.replaceChildren(
      pageButton(`previous${place}`, "Previous page", "‹", page > 1 && page - 1),
      pageButton(`next${place}`, "Next page", "›", page < pages && page + 1),
    );
  }
}

/** At either end it is dimmed, since a disabled button would drop the keyboard's focus. */
function pageButton(id, ariaLabel, arrow, page) {
  const onclick = () => page && changeView({ page });
  return element("button.control", { id, ariaLabel, ariaDisabled: String(!page), onclick }, arrow);
}

function showRows(found, columns, first, count) {
  const shown = found.slice(first, first + count);
  const groups = isGrouped() ? groupByTitle(shown) : [shown];
  byId("body").replaceChildren(...groups.flatMap(group => [
    ...isGrouped() ? [groupHeading(group[0], columns)] : [],
    ...group.map(row => tableRow(row, columns)),
  ]));
  byId("none").hidden = found.length > 0;
  byId("range").textContent = shown.length < found.length
    ? `${number(first + 1)}–${number(first + shown.length)} of ${number(found.length)}`
    : counted(found.length, "row");
}

function groupHeading(row, columns) {
  return element("tr.group", {}, element("th", { colSpan: columns.length },
    isolated(shorten(String(row.fields.title), 300)), " ", flag(faultWords(row, "duplicate"))));
}

function tableRow(row, columns) {
  const node = element("tr.row", {}, columns.map(column => {
    const cell = element(cellTag("td", column), {}, column.cell(row));
    if (column.further) cell.dataset.heading = column.heading; // shown where there is no head
    return cell;
  }));
  const opener = node.querySelector(".line button");
  let more, pressed;
  const setOpen = open => {
    row.open = open;
    more ??= element("tr.more", {}, element("td", { colSpan: columns.length }, details(row)));
    if (open) node.after(more); else more.remove();
    opener.setAttribute("aria-expanded", open);
  };
  node.onmousedown = event => { pressed = event; };
  node.onclick = event => {
    const control = event.target.closest("a, button");
    // A drag selects text. A selection that was there before is no reason to stay shut.
    const dragged = pressed && Math.hypot(event.x - pressed.x, event.y - pressed.y) > DRAG_PIXELS;
    pressed = null;
    if (control ? control === opener : !dragged) setOpen(!row.open);
  };
  const fragment = new DocumentFragment();
  fragment.append(node);
  if (row.open) setOpen(true);
  return fragment;
}
