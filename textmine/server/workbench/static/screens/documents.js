// Searching and filtering all the documents. The filter is in the address.

import { h } from "../core/render.js";
import { address, changed, go, parameters } from "../core/route.js";
import { use } from "../core/server.js";
import { project } from "../core/store.js";
import { _, percent } from "../core/words.js";
import { button, field, input, link, NONE, select } from "../parts/controls.js";
import { documentList } from "../parts/list.js";
import { pickConcept } from "../parts/search.js";

const CONFIDENCE_BOUNDS = [0, 0.5, 0.7, 0.9, 1];

/** @param {string} name */
const choosing = (name) => (/** @type {string} */ value) => go(changed({ [name]: value }));
/** Each letter is no step for Back. @param {string} name */
const typing = (name) => (/** @type {string} */ text) =>
  go(changed({ [name]: text }), { replace: true });

export function documentsScreen() {
  const { confidence = "", figure, only } = parameters();
  const { query = "", concept = "", column = "", value = "", topic = "" } = parameters();
  const [low, high] = (confidence || "0-1").split("-").map(Number);
  /** @type {Api["Filter"]} */
  const filter = { query, concept, column, value, topic, low, high };
  filter.only = /** @type {Api["Filter"]["only"]} */ (only);
  filter.figure = figure && JSON.parse(figure);
  const label = _("Search the documents");
  const source = topic || Object.values(filter.figure?.values ?? {}).join(" · ");
  const isFiltered = address("", { ...parameters(), order: "", page: "" }) !== "#";
  return h(
    "div.narrow",
    {},
    h(
      "div.card",
      { role: "search" },
      input(query, typing("query"), { type: "search", placeholder: label, "aria-label": label }),
      h(
        "small.quiet",
        {},
        _('As for keywords: "a phrase", econom*, bank AND NOT river, a NEAR/5 b'),
      ),
      h(
        "div.row.filters",
        {},
        conceptFilter(concept),
        sourceFilter(only ?? ""),
        confidenceFilter(confidence),
        project().columns.length > 0 && columnFilter(column, value),
      ),
      h(
        "div.row",
        {},
        (topic || figure) && h("span.chip", {}, h("span", {}, source || _("No label"))),
        isFiltered && link("#documents", _("Clear the filters")),
      ),
    ),
    documentList(filter, "file"),
  );
}

/** @param {string} id */
function conceptFilter(id) {
  const special = { "": _("Any"), [NONE]: _("No label") }[id];
  const name = special ?? use("filter", "/concept", { id }).value?.name ?? "…";
  const none = { id: NONE, name: _("No label") };
  const pick = () => pickConcept(_("Concept"), (own) => choosing("concept")(own.id), none);
  const label = `${_("Concept")}: ${name}`;
  return field(_("Concept"), button(`${name} ▾`, pick, { "aria-label": label }));
}

/** @param {string} only */
function sourceFilter(only) {
  const options = [
    ["", _("All")],
    ["labelled", _("Labelled by a person")],
    ["mine", _("Labelled here")],
    ["unlabelled", _("Not labelled by a person")],
    ["checked", _("Spot checks")],
    ["moved", _("Moved by the last change")],
  ];
  return field(_("Show"), select(only, options, choosing("only")));
}

/** @param {string} range */
function confidenceFilter(range) {
  const ranges = CONFIDENCE_BOUNDS.slice(1).map((high, k) => {
    const low = CONFIDENCE_BOUNDS[k];
    return [`${low}-${high}`, `${percent(low)} – ${percent(high)}`];
  });
  return field(_("Confidence"), select(range, [["", _("Any")], ...ranges], choosing("confidence")));
}

/** @param {string} column @param {string} value */
function columnFilter(column, value) {
  const options = [["", _("Any")], ...project().columns.map((name) => [name])];
  const values = column ? (use("values", "/values", { column }).value ?? []) : [];
  const choose = (/** @type {string} */ name) => go(changed({ column: name, value: "" }));
  return [
    field(_("Column"), select(column, options, choose)),
    column && field(_("Value"), input(value, typing("value"), { list: "values" })),
    h(
      "datalist",
      { id: "values" },
      values.map((own) => h("option", { value: own })),
    ),
  ];
}
