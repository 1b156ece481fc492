// All that stands above the table: the headline, the totals, and the filters with their counts.

const counters = []; // each shows its count, and whether it is picked, for the current view

function buildSummary() {
  const { totals } = crawl;
  byId("headline").textContent = headline(totals);
  const what = [crawl.source, sites()].filter(Boolean);
  byId("subline").textContent = [...what, period()].join(" · ");
  document.title = ["Link report", ...what.slice(0, 1)].join(": ");
  byId("notices").append(...notices(totals).map(([tone, text]) => element(`li.${tone}`, {}, text)));
  for (const verdict in VERDICTS) {
    byId("verdicts").append(verdictTile(verdict, totals[verdict]));
    addToBar(describe(VERDICTS, verdict).tone, totals[verdict]);
  }
  addToBar("unchecked", totals.entries - totals.done);
  byId("facets").append(element("div", {}, Object.keys(FACETS).slice(1).map(facetGroup)));
  byId("facets").open = matchMedia("(min-width: 600px)").matches;
}

function headline({ entries, done, working, unfinished }) {
  const all = counted(entries, "link");
  if (unfinished) return `Unfinished: ${number(done)} of ${all} ${crawl.cutShort ? "in this file" : "checked"}`;
  return `${number(working)} of ${all} ${entries === 1 ? "works" : "work"}`;
}

function notices({ entries, done, found, unfinished, remarks }) {
  const here = rows.filter(isEntry).length;
  const said = [];
  if (crawl.cutShort) {
    const asked = crawl.selected ? " Only some kinds of rows were asked for." : "";
    said.push(["bad", `The crawl is still running, or ended before this file was whole. The counts are of the rows that it holds.${asked}`]);
  } else if (unfinished) {
    const rest = done < entries ? `, with ${counted(entries - done, "link")} not checked` : "";
    said.push(["bad", `The crawl did not finish${rest}.`]);
  }
  if (here < done) {
    const why = crawl.selected ? ", as asked" : "";
    said.push(["info", `The totals are of the whole crawl. The table leaves out ${number(done - here)} of its ${counted(done, "row")}${why}.`]);
  }
  if (found) said.push(["plain", `The list has ${counted(entries - found, "link")}, and following links led to ${number(found)} more.`]);
  return [...said, ...remarks.map(remark => ["warn", remark])];
}

/** The site with the most rows, and how many others there are. */
function sites() {
  const counts = new Map();
  for (const { fields, redirects } of rows) {
    const url = redirects[0] ?? fields.final_url ?? fields.url;
    const host = /^https?:\/\/(?:[^/?#]*@)?(?:www\.)?([^/?#\s]+)/i.exec(url)?.[1].toLowerCase();
    if (host) counts.set(host, (counts.get(host) ?? 0) + 1);
  }
  // With rows left out, these are not the sites that were crawled.
  if (!counts.size || crawl.selected) return "";
  const [main] = [...counts].reduce((most, next) => next[1] > most[1] ? next : most);
  return shorten(main, 60) + (counts.size > 1 ? ` and ${counted(counts.size - 1, "other site")}` : "");
}

function period() {
  const times = rows.filter(isEntry).map(row => Date.parse(row.fields.fetched_at)).filter(Number.isFinite);
  const day = { year: "numeric", month: "long", day: "numeric" };
  const format = new Intl.DateTimeFormat("en-GB", { ...day, hour: "2-digit", minute: "2-digit", timeZoneName: "short" });
  if (!times.length) return `Written ${format.format(new Date(crawl.written))}`;
  const [first, last] = [Math.min, Math.max].map(pick => times.reduce((a, b) => pick(a, b)));
  return `Crawled ${format.formatRange(first, last)}`;
}

function addToBar(tone, count) {
  if (count) byId("bar").append(element(`span.${tone}`, { style: `flex: ${count}` }));
}

function filterButton(tag, name, kind, showCount, ...children) {
  const button = element(`${tag}.${describe(FACETS[name].kinds, kind).tone}`, {}, children);
  button.onclick = () => toggle(name, kind);
  counters.push(counts => {
    const count = counts[name].get(kind) ?? 0;
    button.setAttribute("aria-pressed", isPicked(name, kind));
    showCount(count, button);
  });
  return button;
}

/** Its number is the crawl's. If the table would show another, that stands beneath. */
function verdictTile(verdict, total) {
  const { label, meaning } = describe(VERDICTS, verdict);
  const beneath = element("small");
  const showCount = count => {
    beneath.textContent = count === total ? meaning : `${number(count)} in this view`;
  };
  return filterButton("button.card", "verdict", verdict, showCount,
    element("b", {}, number(total)), " ", element("span", {}, label), " ", beneath);
}

function facetGroup(name) {
  const { heading, kinds, showsZeros } = FACETS[name];
  const present = new Set();
  for (const row of rows) for (const kind of row.tags[name]) present.add(kind);
  const offered = [...new Set([...Object.keys(kinds), ...present])].filter(kind => showsZeros || present.has(kind));
  return offered.length > 0 && element("section", {},
    element("h2", {}, heading), element("div.chips", {}, offered.map(kind => chip(name, kind))));
}

function chip(name, kind) {
  const figure = element("b");
  // A chip without rows is only dimmed: disabling it would drop the keyboard's focus.
  const showCount = (count, button) => {
    figure.textContent = number(count);
    button.classList.toggle("empty", !count);
  };
  const button = filterButton("button.chip", name, kind, showCount, figure, " ", describe(FACETS[name].kinds, kind).label);
  if (kind === "long") button.title = `Over ${crawl.long_title} characters`;
  return button;
}

/** Every filter in use, each as a button that takes it off. */
function showActiveFilters() {
  const label = (key, value) => {
    if (key === "q") return ["Search: ", isolated(value)];
    if (key === "title") return ["Title: ", isolated(shorten(value, 60))];
    return `${FACETS[key].heading}: ${describe(FACETS[key].kinds, value).label}`;
  };
  const buttons = FILTERS.flatMap(key => view.getAll(key).map(value =>
    element("button.chip.info", { title: "Remove this filter", onclick: () => toggle(key, value) }, label(key, value))));
  const showAll = element("button.control", { onclick: () => changeView(noFilters()) }, "Show all");
  byId("active").replaceChildren(...buttons, showAll);
  byId("active").hidden = !buttons.length;
}
