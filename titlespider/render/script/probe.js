// Runs before a page's own scripts, and lets tab.py see what the page shows and still waits for.
(() => {
  // A longer timer is more often a time limit or a pop-up than the page's content.
  const LONGEST_TIMER = 3000;
  const timers = new Set();
  const { setTimeout: set, clearTimeout: clear } = window;
  window.setTimeout = (action, delay, ...rest) => {
    const id = set(action, delay, ...rest);
    if (!(delay > LONGEST_TIMER)) {
      timers.add(id);
      set(() => timers.delete(id), delay);
    }
    return id;
  };
  window.clearTimeout = (id) => {
    timers.delete(id);
    clear(id);
  };

  // A closed shadow tree is shown like any other, but could not be read.
  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (options) {
    return attachShadow.call(this, { ...options, mode: "open" });
  };
  const shadowRoots = (root) =>
    [...root.querySelectorAll("*")].flatMap(({ shadowRoot }) =>
      shadowRoot ? [shadowRoot, ...shadowRoots(shadowRoot)] : [],
    );

  const hash = (text) => {
    let sum = 0;
    for (let at = 0; at < text.length; at++) sum = (Math.imul(sum, 31) + text.charCodeAt(at)) | 0;
    return sum;
  };

  const look = () => {
    const parts = [document.body, ...shadowRoots(document)].map((root) => root?.textContent);
    const text = [location.href, document.title, ...parts].join();
    const words = hash(text.replace(/\d+/g, ""));
    return [document.readyState === "complete", timers.size > 0, hash(text), words];
  };

  const read = () => {
    for (const each of document.querySelectorAll("noscript")) each.remove();
    const root = document.documentElement;
    const start = root.cloneNode().outerHTML.replace(/<\/html>$/, "");
    const doctype = document.compatMode === "CSS1Compat" ? "<!doctype html>" : "";
    const inside = root.getHTML?.({ shadowRoots: shadowRoots(document) }) ?? root.innerHTML;
    return [location.href, doctype + start + inside];
  };

  const { stringify } = JSON;
  const probe = { look: () => stringify(look()), read: () => stringify(read()) };
  Object.defineProperty(window, "titlespiderProbe", { value: Object.freeze(probe) });
})();
