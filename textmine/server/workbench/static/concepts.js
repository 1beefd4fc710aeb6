// The concept tree, each concept's keywords, and lists of documents.

import { ask, count, edit, excerpt, fill, h, nameOf, number, percent, session } from "./page.js";

const MOST_FOUND = 100;
const opened = new Set();

export function conceptsScreen(which, id) {
  const sorted = () => session.state.concepts.toSorted((a, b) => a.name.localeCompare(b.name));
  if (which === "concept" && !session.names.has(id)) {
    id = (sorted().find((concept) => !concept.parents.length) ?? {}).id;
  }
  const [tree, title, chips, list] = [h("div", { class: "tree" }), h("div"), h("div"), h("div")];
  const search = h("input", { type: "search", placeholder: "Find a concept", oninput: drawTree });
  const newName = h("input", { placeholder: "A new concept", required: true });
  const parent = h("input", { type: "checkbox" });
  const keyword = h("input", { placeholder: "A word or a phrase", required: true });
  let page = 0;

  function link(href, name, size, current) {
    const figure = h("span", { class: "quiet" }, number(size));
    return h("a", { href, "aria-current": current && "true" }, name, figure);
  }

  function drawTree() {
    const all = sorted();
    const children = new Map();
    for (const concept of all) {
      for (const above of concept.parents) {
        if (!children.has(above)) children.set(above, []);
        children.get(above).push(concept);
      }
    }
    const node = (concept, path, flat) => {
      const below = flat || path.includes(concept.id) ? [] : (children.get(concept.id) ?? []);
      const open = opened.has(concept.id);
      const toggle = () => (open ? opened.delete(concept.id) : opened.add(concept.id), drawTree());
      const fold = { onclick: toggle, "aria-expanded": String(open), "aria-label": concept.name };
      const href = `#concepts/${encodeURIComponent(concept.id)}`;
      return [
        h("div", { class: "node" },
          below.length ? h("button", fold, open ? "▾" : "▸") : h("span"),
          link(href, concept.name, concept.documents, which === "concept" && concept.id === id)),
        open && h("div", { class: "children" }, below.map((c) => node(c, [...path, concept.id]))),
      ];
    };
    const wanted = search.value.trim().toLowerCase();
    const found = all.filter((c) => (wanted ? c.name.toLowerCase().includes(wanted) : !c.parents.length));
    const rest = link("#unanswered", "No label", session.state.unanswered, which === "unanswered");
    fill(tree,
      found.slice(0, wanted ? MOST_FOUND : undefined).map((c) => node(c, [], Boolean(wanted))),
      h("div", { class: "node quiet" }, h("span"), rest));
  }

  const change = (action, text) => edit({ do: action, concept: id, text });

  async function drawConcept() {
    const concept = await ask(`concept?id=${encodeURIComponent(id)}`);
    const chip = (text, action, classes, size) =>
      h("span", { class: `chip ${classes}` }, text,
        size != null && h("small", { class: "quiet", title: "Documents that hold it" }, number(size)),
        h("button", { "aria-label": `Remove ${text}`, onclick: () => change(action, text) }, "×"));
    const offer = (text) =>
      h("button", { class: "chip", onclick: () => change("add-keyword", text) }, `+ ${text}`);
    fill(title, h("h2", {}, nameOf(id)), h("p", { class: "quiet" }, concept.definition));
    fill(chips,
      !concept.reads_keywords && h("p", { class: "quiet" }, "This recipe's model does not read keywords."),
      h("div", { class: "row" },
        concept.keywords.map((k) => chip(k.text, "remove-keyword", "", k.documents)),
        concept.excludes.map((text) => chip(text, "remove-exclusion", "against"))),
      concept.suggested.length > 0 &&
        h("div", { class: "row" }, h("span", { class: "quiet" }, "Suggested:"), concept.suggested.map(offer)));
  }

  function card(document) {
    const score = new Map(document.best).get(which === "concept" ? id : document.given[0]);
    const label = (labels) => edit({ do: "label", digest: document.digest, labels });
    const others = h("select", { "aria-label": "Label it", onchange: (e) => label([e.target.value]) },
      h("option", { value: "", disabled: true, selected: true }, "Label it…"),
      [...new Set([...document.best.map(([k]) => k), ...sorted().slice(0, MOST_FOUND).map((c) => c.id)])]
        .map((k) => h("option", { value: k }, nameOf(k))));
    const facts = [
      document.id,
      which === "moved" && `${nameOf(document.before)} → ${nameOf(document.given[0])}`,
      session.state.calibrated && score != null && `${percent(score)} sure`,
      document.labels.length > 0 && `labelled ${document.labels.map(nameOf).join(", ")}`,
    ];
    return h("article", { class: "card" },
      h("div", { class: "row spread" }, h("span", { class: "quiet" }, facts.filter(Boolean).join(" · ")), others),
      excerpt(document));
  }

  let asked = 0;
  async function drawDocuments() {
    const turn = ++asked;
    const query = new URLSearchParams({ which, id: which === "concept" ? id : "", page });
    const { total, documents, size } = await ask(`documents?${query}`);
    if (turn !== asked) return;
    if (page && !documents.length) return (page = 0), drawDocuments();
    const go = (step, text) => h("button", { onclick: () => ((page += step), drawDocuments()) }, text);
    const what = { concept: ", surest first", moved: " moved after the last change", unanswered: " with no label" };
    fill(list,
      h("p", { class: "quiet" }, count(total, "document"), what[which], "."),
      documents.map(card),
      h("div", { class: "row" }, page > 0 && go(-1, "Previous"), (page + 1) * size < total && go(1, "Next")));
  }

  async function submitKeyword(event) {
    event.preventDefault();
    const texts = keyword.value.split(/[;；]/).filter((text) => text.trim());
    keyword.value = "";
    for (const text of texts) await change(event.submitter.value, text);
  }

  async function submitConcept(event) {
    event.preventDefault();
    const name = newName.value.trim();
    await edit({ do: "add-concept", name, parent: parent.checked ? id : "" });
    if (parent.checked) opened.add(id);
    location.hash = `concepts/${encodeURIComponent(name)}`;
  }

  const element = h("div", { class: "split" },
    h("aside", { class: "card" }, search, tree,
      h("form", { onsubmit: submitConcept },
        h("div", { class: "row" }, newName, h("button", {}, "Add")),
        which === "concept" && h("label", { class: "quiet" }, parent, ` under ${nameOf(id)}`))),
    h("section", {},
      which === "concept" && h("div", { class: "card" }, title, chips,
        h("form", { class: "row", onsubmit: submitKeyword }, keyword,
          h("button", { class: "primary", value: "add-keyword" }, "Add keyword"),
          h("button", { value: "add-exclusion", title: "Documents with it never get this concept" }, "Exclude"))),
      list));

  function refresh() {
    drawTree();
    if (which === "concept" && session.names.has(id)) drawConcept();
    if (!session.state.busy || !list.firstChild) drawDocuments();
  }
  return { element, refresh };
}
