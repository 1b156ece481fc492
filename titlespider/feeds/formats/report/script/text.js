// Text as a reader wants to see it, and as a reader types it.

const LOOK_ALIKES = {
  ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ",
  "‘": "'", "’": "'", "“": '"', "”": '"',
};
const LOOK_ALIKE = new RegExp(`[${Object.keys(LOOK_ALIKES).join("")}]`, "g");

/** Without case and accents, so that "cafe" finds "Café". */
function fold(text) {
  if (/^[\0-\x7f]*$/.test(text)) return text.toLowerCase();
  const bare = text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").normalize("NFC");
  return bare.toLowerCase().replace(LOOK_ALIKE, letter => LOOK_ALIKES[letter]);
}

function decodeEscapes(text) {
  return text.replace(/(?:%[0-9a-f]{2})+/gi, escapes => {
    try {
      return decodeURIComponent(escapes);
    } catch {
      return escapes; // not UTF-8
    }
  });
}

/** With its letters decoded. What is invisible, or would change the URL's meaning, stays escaped. */
function readableUrl(url) {
  return url.replace(/(?:%[89a-f][0-9a-f])+/gi, escapes => {
    const letters = decodeEscapes(escapes);
    return /[\p{C}\p{Z}]/u.test(letters) ? escapes : letters;
  });
}

/** Cut in the middle, since it is the end that tells one URL or title from the next. */
function shorten(text, length) {
  const letters = text.length > length ? [...text] : [];
  if (letters.length <= length) return text;
  return `${letters.slice(0, length / 2).join("")}…${letters.slice(-length / 2).join("")}`;
}
