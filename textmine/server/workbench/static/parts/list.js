// A list of documents, where each can be read and labelled.

import { h } from "../core/render.js";
import { changed, go, parameters } from "../core/route.js";
import { use } from "../core/server.js";
import { project, setDraft, setTicks, state, toggled } from "../core/store.js";
import { _, documents, number, percent } from "../core/words.js";
import { button, field, mistake, openDialog, pager, select, tick, waiting } from "./controls.js";
import { openLabelling } from "./labelling.js";
import { marked, names, reasons } from "./reasons.js";

/** Its order and page are in the address. @param {Api["Filter"]} filter @param {string} usual */
export function documentList(filter, usual) {
  const order = /** @type {Api["Listing"]["order"]} */ (parameters().order ?? usual);
  const page = Number(parameters().page ?? 0);
  const { value, shown, problem } = use("documents", "/documents", { filter, order, page });
  if (problem || !shown) return mistake(problem) ?? waiting();
  const orders = [
    ["file", _("As in the files")],
    ["sure", _("Surest first")],
    ["unsure", _("Least sure first")],
  ];
  const reorder = (/** @type {string} */ other) => go(changed({ order: other }));
  return h(
    "section.list",
    { inert: !value, "aria-busy": !value },
    h(
      "div.row.spread",
      {},
      h("h2", {}, documents(shown.total)),
      field(_("Order"), select(String(order), orders, reorder)),
    ),
    shown.total > 0 && selection(filter, shown),
    shown.cards.map(card),
    pager(page, shown),
  );
}

/** @param {Api["Filter"]} matching @param {Api["Page"]} page */
function selection(matching, { cards, total }) {
  const here = [...new Set(cards.map((own) => own.digest))];
  const digests = here.filter((digest) => state.ticks.documents?.includes(digest));
  const isWhole = digests.length === here.length;
  const some = _("Label the {n} selected", { n: number(digests.length) });
  const all = _("Label all {n}", { n: number(total) });
  return h(
    "div.row",
    {},
    tick(_("Select this page"), isWhole, () => setTicks("documents", isWhole ? [] : here)),
    digests.length > 0 && button(`${some}…`, () => openLabelling(some, { digests })),
    button(`${all}…`, () => openLabelling(all, { matching, expected: total })),
  );
}

/** @param {Api["Card"]} own */
function card(own) {
  const { digest, id } = own;
  const selected = state.ticks.documents ?? [];
  const title = _("Document {id}", { id });
  const choose = () => setTicks("documents", toggled(selected, digest));
  return h(
    "article.card",
    { key: `${digest} ${id}`, "aria-label": title },
    h(
      "div.row.head",
      {},
      tick(null, selected.includes(digest), choose, { "aria-label": title }),
      verdict(own),
    ),
    h("p", {}, marked(own.pieces)),
    h(
      "div.row.spread",
      {},
      details(own),
      h(
        "span.row",
        {},
        button(_("Read"), () => openReader(title, digest)),
        button(_("Label…"), () => openLabelling(title, { digests: [digest] }, own)),
      ),
    ),
  );
}

/** @param {Api["Card"]} own */
export function details({ id, cells }) {
  const parts = [id, ...cells.filter(([, cell]) => cell !== id).map((cell) => cell.join(": "))];
  return h("small.quiet", {}, parts.join(" · "));
}

/** Its labels, and whose they are. @param {Api["Card"]} own */
export function verdict(own) {
  const labels = h("b", {}, names(own.labels));
  if (own.source !== "model") {
    const model = _("The model says: {labels}", { labels: names(own.answer) });
    return [
      labels,
      h("span.badge", {}, own.source === "mine" ? _("yours") : _("from the file")),
      names(own.answer) !== names(own.labels) && h("span.quiet", {}, model),
    ];
  }
  const share = percent(own.confidence);
  const confidence = project().calibrated
    ? _("{share} sure", { share })
    : _("score {share}", { share });
  return [
    own.before && h("span.quiet", {}, `${names(own.before)} →`),
    labels,
    own.labels.length > 0 && h("span.quiet", {}, confidence),
    own.unmentioned && h("span.quiet", {}, _("The text never mentions the focus.")),
  ];
}

/** @param {string} title @param {string} digest */
function openReader(title, digest) {
  setDraft("explained", undefined);
  openDialog(title, () => {
    const label = state.drafts.explained ?? "";
    const { value, problem } = use("reader", "/explain", { digest, label, whole: true });
    if (!value) return mistake(problem) ?? waiting();
    return reasons(value, (other) => setDraft("explained", other));
  });
}
