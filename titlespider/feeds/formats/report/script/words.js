// What the reader sees in place of each of the rows' values: a label, and a tone for its colour.

const VERDICTS = {
  working: ["Working", "good", "The page or file is there"],
  doubtful: ["Doubtful", "warn", "Worth a look by a person"],
  broken: ["Broken", "bad", "An error, or no answer"],
};
const OUTCOMES = {
  ok: ["Web page", "plain"],
  not_html: ["Other file", "plain"],
  http_error: ["HTTP error", "bad"],
  blocked: ["Blocked", "warn"],
  robots_denied: ["Denied by robots.txt", "warn"],
  invalid_url: ["Invalid URL", "bad"],
  private_address: ["Private address", "warn"],
  dns_error: ["DNS error", "bad"],
  connection_error: ["Connection error", "bad"],
  tls_error: ["TLS error", "bad"],
  timeout: ["Timeout", "bad"],
  redirect_error: ["Redirect error", "bad"],
  unreadable: ["Unreadable", "warn"],
};
// The exporter says which notes are harmless, and so which tone they have.
const NOTES = {
  soft_404: ["Says “not found”"],
  redirected_home: ["Sent to home page"],
  login_page: ["Login page"],
  parked: ["Parked domain"],
  error_page: ["Error or maintenance"],
  blank: ["Blank page"],
  needs_javascript: ["Needs JavaScript"],
  framed: ["Content in a frame"],
  truncated: ["Cut short"],
  encoding_corrected: ["Wrong encoding label"],
  mojibake_repaired: ["Garbled text repaired"],
  plain_http: ["No HTTPS"],
  select_missed: ["Selector missed"],
  rendered: ["Read in a browser"],
};
const REDIRECTS = {
  any: ["Redirected", "info"],
  temporary: ["Temporary", "info"],
  chain: ["Several hops", "info"],
};
const FAULTS = {
  missing: ["Missing", "warn"],
  duplicate: ["Duplicate", "warn"],
  long: ["Too long", "warn"],
  noindex: ["noindex", "warn"],
};
const CHANGES = {
  newly_broken: ["Newly broken", "bad"],
  gone: ["Gone", "bad"],
  changed: ["Changed", "info"],
  new: ["New", "good"],
  removed: ["Removed", "plain"],
  unknown: ["Not compared", "plain"],
  unchanged: ["Unchanged", "plain"],
};
const ORIGINS = {
  listed: ["In the list", "plain"],
  found: ["Found by a link", "plain"],
};

function describe(kinds, kind) {
  const [label, tone = "warn", meaning] = Object.hasOwn(kinds, kind) ? kinds[kind] : [String(kind)];
  return { label, tone, meaning };
}

const number = count => count.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
