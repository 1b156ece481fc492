// Text from pages and lists enters this document only as text nodes, never as markup.

const byId = id => document.getElementById(id);

/** `tag` may have classes, as in "span.flag.warn". Children that are absent or false are skipped. */
function element(tag, properties, ...children) {
  const [name, ...classes] = tag.split(".");
  const node = Object.assign(document.createElement(name), properties);
  node.classList.add(...classes);
  node.append(...children.flat(Infinity).filter(child => child || child === 0));
  return node;
}

/** Text in any direction, kept from turning around what stands next to it. */
const isolated = value => element("bdi", {}, value);

/** A link if `href` is a web address, and otherwise just text. */
function link(url, { href = url, length = 160 } = {}) {
  const text = shorten(readableUrl(String(url ?? "")), length);
  if (!/^https?:\/\//i.test(href)) return isolated(text);
  return element("a", { href, dir: "ltr", target: "_blank", rel: "noopener noreferrer" }, text);
}
