// The table's columns. Each has a `cell` to show, a `value` to sort by, and the `text` and
// `labels` of that cell to search, so that a search finds only what the reader can see.

const flag = ({ label, tone }) => element(`span.flag.${tone}`, {}, label);
const state = ({ label, tone }) => element(`span.state.${tone}`, {}, label);
const aside = (...children) => element("div.aside", {}, children);

const COLUMNS = [
  {
    key: "line",
    heading: "Line",
    value: placeInList,
    cell: row => element("button", { ariaExpanded: "false", title: "Show every field" }, row.fields.line || "–"),
  },
  {
    key: "verdict",
    heading: "Result",
    value: row => row.verdict && `${row.verdict} ${row.fields.outcome} ${row.notes}`,
    labels: row => resultWords(row).map(words => words.label),
    cell: row => resultWords(row).map((words, index) => [index ? flag(words) : state(words), " "]),
  },
  { key: "status", heading: "Status", value: row => row.fields.status, labels: row => row.fields.status, cell: row => row.fields.status },
  {
    key: "title",
    heading: "Title",
    value: row => row.fields.title,
    text: row => [row.fields.title ?? row.fields.detail, earlierTitle(row)],
    labels: row => row.faults.map(fault => faultWords(row, fault).label),
    cell: titleCell,
  },
  {
    key: "url",
    heading: "URL",
    value: row => row.fields.url,
    text: row => [row.fields.url, redirectTarget(row), linkingPage(row)],
    cell: urlCell,
  },
  {
    key: "change",
    heading: "Change",
    value: row => changeWords(row)?.label,
    labels: row => changeWords(row)?.label,
    cell: changeCell,
  },
];

/** A column that the reader asked for, such as one of the list's own. */
function furtherColumn(field) {
  const value = row => valueIn(row.fields, field);
  return { key: `column:${field}`, heading: labelOf(field), further: true, value, text: value, cell: row => isolated(value(row)) };
}

function resultWords(row) {
  if (!row.verdict) return row.fields.change === "removed" ? [{ label: crawl.totals.found ? "No longer linked" : "Not in the list", tone: "plain" }] : [];
  return [
    describe(VERDICTS, row.verdict),
    row.fields.outcome !== "ok" && describe(OUTCOMES, row.fields.outcome),
    ...row.notes.map(note => describe(NOTES, note)),
    row.redirects.length > 0 && describe(REDIRECTS, "any"),
  ].filter(Boolean);
}

function earlierTitle({ fields, previous, changed_fields: changed }) {
  const differs = changed?.includes("title") || fields.title === undefined;
  return differs ? previous?.title : undefined;
}

function titleCell(row) {
  const { title, detail } = row.fields;
  const earlier = earlierTitle(row);
  return [
    title === undefined ? detail && element("span.detail", {}, detail) : isolated(shorten(String(title), 300)),
    row.faults.map(fault => [" ", faultFlag(row, fault)]),
    earlier && aside("Was: ", isolated(shorten(String(earlier), 300))),
  ];
}

function faultWords({ fields, sharers }, fault) {
  const words = describe(FAULTS, fault);
  if (fault === "duplicate") return { ...words, label: `on ${number(sharers)} pages` };
  const standIn = fields.title && fields.title_source ? `; this is its ${fields.title_source}` : "";
  return fault === "missing" ? { ...words, label: `No title${standIn}` } : words;
}

function faultFlag(row, fault) {
  const words = faultWords(row, fault);
  if (fault !== "duplicate") return flag(words);
  // The other filters go, or the reader would get fewer pages than the button names.
  const onclick = () => changeView({ ...noFilters(), title: row.fields.title });
  return !isGrouped() && element(`button.flag.${words.tone}`, { onclick }, words.label);
}

const redirectTarget = row => row.redirects.length ? row.fields.final_url : undefined;
// Where a link stands matters if the link is to be mended.
const linkingPage = row => row.verdict !== "working" || row.redirects.length ? row.linked_from : undefined;
// A refresh or a script counts as 200.
const hopName = status => status === 200 ? "refresh" : status;

function urlCell(row) {
  const { url, final_url: finalUrl } = row.fields;
  const hops = row.redirects.length;
  const statuses = row.redirect_statuses?.map(hopName) ?? [];
  const route = hops > 3 || !statuses.length ? counted(hops, "hop") : statuses.join(" → ");
  return [
    // A URL that was listed without a scheme links to what was fetched for it.
    link(url, { href: /^https?:/i.test(url) ? url : row.redirects[0] ?? finalUrl ?? "" }),
    hops > 0 && aside(route, finalUrl && [" → ", link(finalUrl)]),
    linkingPage(row) && aside("Linked from ", link(row.linked_from)),
  ];
}

function changeWords({ fields: { change, outcome }, verdict, previous, newly_broken: newlyBroken }) {
  if (newlyBroken) return describe(CHANGES, "newly_broken");
  const asBefore = change === "unchanged" || (change === "unknown" && previous?.outcome === outcome);
  if (verdict === "broken" && asBefore) return { label: "Still broken", tone: "plain" };
  return change && describe(CHANGES, change);
}

function changeCell(row) {
  const { fields, previous, changed_fields: changed } = row;
  const words = changeWords(row);
  const otherAnswer = previous?.outcome && (previous.outcome !== fields.outcome || previous.status !== fields.status);
  const before = otherAnswer && [describe(OUTCOMES, previous.outcome).label, previous.status].filter(Boolean);
  return words && [
    element(`span.changed.${words.tone}`, {}, words.label),
    before ? aside(`Was: ${before.join(", ")}`) : changed && aside(changed.map(labelOf).join(", ")),
  ];
}

/** All that is known of a row, for when it is opened. */
function details(row) {
  const whole = url => link(url, { length: Infinity });
  const shown = (field, value) => {
    if (field === "redirects") {
      return row.redirects.map((url, hop) => element("div", {}, hopName(row.redirect_statuses?.[hop]), " ", whole(url)));
    }
    return ["url", "final_url", "canonical"].includes(field) ? whole(value) : isolated([value].flat().join(", "));
  };
  const earlier = field => {
    const value = valueIn(row.previous ?? {}, field);
    const differs = value === undefined ? row.changed_fields?.includes(field) : String(value) !== String(valueIn(row.fields, field));
    return differs && aside("Was: ", isolated(String(value ?? "(none)")));
  };
  const pairs = crawl.fields.filter(field => field !== "change" || crawl.totals.compared).map(field => {
    const value = valueIn(row.fields, field), before = earlier(field);
    return [labelOf(field), value === undefined ? before && ["(none)", before] : [shown(field, value), before]];
  });
  pairs.push(
    ["linked_from", row.linked_from && whole(row.linked_from)],
    ["depth", row.depth],
    ["text_diff", row.text_diff && isolated(row.text_diff)],
  );
  const known = pairs.filter(([, value]) => value);
  return element("dl", {}, known.map(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));
}
