// Reads what the exporter wrote, and gives each row the tags that filters look for.

const TEMPORARY_STATUSES = [302, 303, 307];
// Each facet is one filter, and its key is its name in the address.
const FACETS = {
  verdict: { heading: "Result", kinds: VERDICTS, of: row => [row.verdict] },
  outcome: { heading: "Outcome", kinds: OUTCOMES, of: row => [row.verdict && row.fields.outcome] },
  note: { heading: "Notes", kinds: NOTES, of: row => row.verdict ? row.notes : [] },
  redirect: { heading: "Redirects", kinds: REDIRECTS, of: redirectKinds },
  fault: { heading: "Titles", kinds: FAULTS, of: row => row.faults, showsZeros: true },
  change: {
    heading: "Since last crawl",
    kinds: CHANGES,
    of: row => crawl.totals.compared ? [row.newly_broken && "newly_broken", row.fields.change] : [],
  },
  origin: {
    heading: "Pages",
    kinds: ORIGINS,
    of: row => crawl.followed && isEntry(row) ? [row.depth ? "found" : "listed"] : [],
  },
};

let crawl; // what was crawled, its totals, and its fields
const rows = []; // in the list's order

const isEntry = row => row.verdict !== undefined && row.fields.line !== 0;
// Lines start again in each of several files.
const placeInList = ({ file = 0, fields }) => fields.line ? file * 2 ** 32 + fields.line : undefined;
// A table may have a column named "constructor".
const valueIn = (values, field) => Object.hasOwn(values, field) ? values[field] : undefined;
const labelOf = field => valueIn(crawl.labels, field) ?? field;

function readData(text) {
  let totals;
  for (const line of text.split("\n")) {
    let record;
    try {
      record = JSON.parse(line);
    } catch {
      continue; // blank, or cut short by a kill
    }
    if (record.fields) rows.push(record);
    crawl ??= record.crawl;
    totals ??= record.totals;
  }
  crawl.cutShort = !totals;
  crawl.totals = totals?.done ? totals : totalsOfRows(totals ?? crawl.totals);
  crawl.followed = rows.some(row => row.depth);
  crawl.fields = allFields();
  for (const note of crawl.harmless_notes) NOTES[note] = [describe(NOTES, note).label, "plain"];
  const place = row => placeInList(row) ?? Number.MAX_VALUE;
  const byUrl = (a, b) => a.depth ? (a.fields.url > b.fields.url) - (a.fields.url < b.fields.url) : 0;
  rows.sort((a, b) => place(a) - place(b) || (a.depth ?? 0) - (b.depth ?? 0) || byUrl(a, b));
  for (const row of rows) {
    row.notes = [row.fields.notes ?? []].flat();
    row.redirects = [row.fields.redirects ?? []].flat();
    row.faults ??= [];
  }
  findDuplicateTitles();
  const facets = Object.entries(FACETS);
  for (const row of rows) {
    row.tags = {};
    for (const [name, facet] of facets) row.tags[name] = facet.of(row).filter(Boolean);
  }
}

/** For a file that was cut short before its totals, or that no crawl of ours wrote. */
function totalsOfRows(known) {
  const entries = rows.filter(isEntry);
  const totals = { ...known, done: entries.length, entries: Math.max(known.entries, entries.length) };
  for (const verdict in VERDICTS) totals[verdict] = entries.filter(row => row.verdict === verdict).length;
  totals.unfinished = crawl.cutShort || known.unfinished;
  return totals;
}

/** Those that the exporter expected, and any that a pipeline added. */
function allFields() {
  const fields = new Set(crawl.fields);
  for (const row of rows) for (const field in row.fields) fields.add(field);
  return [...fields];
}

/** One page listed twice, or reached by two redirects, does not duplicate its own title. */
function findDuplicateTitles() {
  const titled = rows.filter(row => row.verdict && row.fields.outcome === "ok" && !row.faults.includes("missing"));
  for (const group of groupByTitle(titled)) {
    if (group.length === 1) continue;
    const pages = new Set(group.map(({ fields }) => String(fields.final_url ?? fields.url).split("#")[0]));
    if (pages.size === 1) continue;
    for (const row of group) {
      row.sharers = pages.size;
      row.faults.push("duplicate");
    }
  }
}

function groupByTitle(some) {
  const groups = new Map();
  for (const row of some) {
    if (!groups.get(row.fields.title)?.push(row)) groups.set(row.fields.title, [row]);
  }
  return [...groups.values()];
}

function redirectKinds({ verdict, redirects, redirect_statuses: statuses = [] }) {
  if (!verdict || !redirects.length) return [];
  const temporary = statuses.some(status => TEMPORARY_STATUSES.includes(status));
  return ["any", temporary && "temporary", redirects.length > 1 && "chain"];
}
