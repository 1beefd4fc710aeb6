// The page's wording, from the gettext catalogue of the browser's language.

/** @type {Api["Messages"]} */
let catalogue = { language: "en", messages: {} };

/** @param {Api["Messages"]} loaded */
export function speak(loaded) {
  catalogue = loaded;
  document.documentElement.lang = loaded.language;
}

/** @param {string} message @param {Record<string, string>} values */
export function _(message, values = {}) {
  return filled(catalogue.messages[message]?.[0] ?? message, values);
}

/** The count is `{n}`. @param {string} one @param {string} several @param {number} count */
export function ngettext(one, several, count) {
  const forms = catalogue.messages[one] ?? [one, several];
  return filled(forms[count === 1 ? 0 : forms.length - 1], { n: number(count) });
}

/** @param {string} message @param {Record<string, string>} values */
function filled(message, values) {
  return message.replace(/\{(\w+)\}/g, (field, name) => values[name] ?? field);
}

/** @param {number} value */
export function number(value) {
  return value.toLocaleString(catalogue.language, { useGrouping: true });
}

/** @param {number} share */
export function percent(share) {
  return share.toLocaleString(catalogue.language, { style: "percent" });
}

/** @param {number} count */
export function documents(count) {
  return ngettext("{n} document", "{n} documents", count);
}

/** @param {string} code */
export function languageName(code) {
  return new Intl.DisplayNames(catalogue.language, { type: "language" }).of(code) ?? code;
}
