// The filtered rows as a CSV file, by the same rules as titlespider's own CSV for Excel.

const CELL_LIMIT = 32700;
const SIGN = "[-+=@－＋＝＠]"; // Excel in East Asian locales also takes the full-width ones.
const FORMULA = new RegExp(`^(?:[\\t\\r]|[\\s\\0]*${SIGN})`);
const HARMLESS = /^ *(?:[-+][\d.,]*\d(?:[eE][-+]?\d+)?%?|-+) *$/;
// Where Excel expects semicolons, one starts a new cell even within quotes. ";-)" is no formula.
const INNER_FORMULA = new RegExp(`;(?="*${SIGN}(?!\\)))`, "g");

function csvCell(value) {
  let text = [value ?? ""].flat().join(", ").replace(INNER_FORMULA, ";'");
  if (text.length > CELL_LIMIT) text = `${text.slice(0, CELL_LIMIT - 7)} […cut]`;
  if (FORMULA.test(text) && !HARMLESS.test(text)) text = `'${text}`;
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function csvOf(found) {
  const fields = crawl.fields
    .filter(field => field !== "change" || crawl.totals.compared)
    .map(field => [labelOf(field), row => valueIn(row.fields, field)]);
  const facts = ["linked_from", "depth", "redirect_statuses", "changed_fields", "previous", "text_diff"]
    .filter(name => rows.some(row => row[name]))
    .map(name => [name, row => name === "previous" ? JSON.stringify(row.previous) : row[name]]);
  const columns = [["verdict", row => row.verdict], ...fields, ...facts];
  const lines = [columns.map(([heading]) => heading), ...found.map(row => columns.map(([, value]) => value(row)))];
  // Without the byte order mark, Excel does not take it for UTF-8.
  return `\ufeff${lines.map(cells => `${cells.map(csvCell).join(",")}\r\n`).join("")}`;
}

function downloadCsv(found) {
  const href = URL.createObjectURL(new Blob([csvOf(found)], { type: "text/csv" }));
  element("a", { href, download: "links.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}
