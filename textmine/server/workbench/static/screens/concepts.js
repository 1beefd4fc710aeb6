// The tree of concepts, and the one that is chosen.

import { act, actOnDraft } from "../core/actions.js";
import { h } from "../core/render.js";
import { address, go, parameters } from "../core/route.js";
import { use } from "../core/server.js";
import { project, setDraft, setTicks, state, toggled } from "../core/store.js";
import { _, documents, number } from "../core/words.js";
import * as ui from "../parts/controls.js";
import { keywordEditor } from "../parts/keywords.js";
import { documentList } from "../parts/list.js";
import { conceptSearch, pickConcept, showMore } from "../parts/search.js";

const ROWS_AT_ONCE = 200;

/** @param {string} concept */
const addressOf = (concept) => address("concepts", { concept });

export function conceptsScreen() {
  const most = Number(state.drafts["tree rows"] ?? ROWS_AT_ONCE);
  const { shown: tree } = use("tree", "/tree", { toggled: state.ticks.tree ?? [], most });
  if (!tree) return ui.waiting();
  const { concept } = parameters();
  // With the concept in the address, it stays chosen when the rows change places.
  if (!concept && tree.rows.length) go(addressOf(tree.rows[0].id), { replace: true });
  const unanswered = { id: ui.NONE, name: _("No label"), documents: project().unanswered };
  const rows = h(
    "nav.tree",
    { "aria-label": _("Concepts") },
    tree.rows.map((own, k) => row(own, (tree.rows[k + 1]?.depth ?? 0) > own.depth)),
    tree.total > most && showMore(tree.total - most, () => setDraft("tree rows", `${most * 3}`)),
  );
  const hint = _("A new concept");
  return h(
    "div.split",
    {},
    h(
      "div.card.side",
      {},
      conceptSearch("sidebar", ({ id }) => go(addressOf(id)), rows),
      h("div.node.rest", {}, entry(unanswered, "")),
      ui.form(
        () => addConcept("new concept", ""),
        ui.box("new concept", { placeholder: hint, "aria-label": hint }),
        ui.submit(_("Create")),
      ),
    ),
    concept &&
      h("div", { key: concept, mounted: reveal }, concept === ui.NONE ? rest() : chosen(concept)),
  );
}

/** On a phone, a concept opens below the tree. @param {HTMLElement} panel */
function reveal(panel) {
  const { top } = panel.getBoundingClientRect();
  const wasChosen = document.activeElement?.closest(".side");
  if (top < 0 || (wasChosen && top > innerHeight / 2)) panel.scrollIntoView();
}

/**
 * @param {Api["ConceptRow"]} own
 * @param {boolean} isUnfolded
 */
function row(own, isUnfolded) {
  const fold = () => setTicks("tree", toggled(state.ticks.tree ?? [], own.id));
  const weakness = {
    "": "",
    empty: _("no documents"),
    unsure: _("unsure"),
    wrong: _("often wrong"),
  }[own.weakness];
  return h(
    "div.node",
    { key: own.id, style: `padding-left: ${own.depth}em` },
    own.children
      ? ui.button(isUnfolded ? "▾" : "▸", fold, {
          look: "sign",
          "aria-expanded": isUnfolded,
          "aria-label": _("Concepts below {name}", { name: own.name }),
        })
      : h("span.sign"),
    entry(own, weakness),
  );
}

/** @param {Api["Named"] & {documents: number}} own @param {string} weakness */
function entry({ id, name, documents: size }, weakness) {
  return h(
    "a",
    { href: addressOf(id), "aria-current": id === parameters().concept },
    h("span", {}, name, " ", weakness && h("span.badge.weak", {}, weakness)),
    h("span.quiet", {}, number(size)),
  );
}

/** @param {string} box @param {string} parent */
async function addConcept(box, parent) {
  const saved = await actOnDraft(box, (name) => ({ do: "add-concept", name, parent }));
  if (saved) go(addressOf(saved.concept));
}

/** @param {string} id */
function chosen(id) {
  const { value: own, problem } = use("concept", "/concept", { id });
  if (!own) return problem ? h("div.card", {}, problem) : ui.waiting();
  return [
    h(
      "div.card",
      {},
      h(
        "small",
        {},
        own.path.map((above) => [ui.link(addressOf(above.id), above.name), " › "]),
      ),
      h("div.row.spread", {}, h("h2", {}, own.name), restructuring(own)),
      keywordEditor(own),
      description(own),
    ),
    documentList({ concept: id }, "sure"),
  ];
}

/** @param {Api["ConceptDetail"]} own */
function restructuring({ id: concept, name, path }) {
  /** @param {string} title @param {string} box @param {() => unknown} save */
  const askName = (title, box, save) =>
    ui.openDialog(title, () =>
      ui.form(
        save,
        ui.box(box, { "aria-label": _("Name"), autofocus: true }),
        ui.submit(_("Save")),
      ),
    );

  function rename() {
    const box = `rename ${concept}`;
    setDraft(box, state.drafts[box] ?? name);
    askName(_("Rename {name}", { name }), box, async () => {
      if (await actOnDraft(box, (to) => ({ do: "rename", concept, to }))) ui.closeDialog();
    });
  }

  /** @param {"merge" | "delete"} way @param {string} to @param {string} next */
  async function remove(way, to, next) {
    if (await act({ do: way, concept, to })) go(addressOf(next));
  }

  const addBelow = () =>
    askName(_("A new concept below {name}", { name }), "below", () => addConcept("below", concept));
  const move = () =>
    pickConcept(
      _("Move {name} below…", { name }),
      ({ id }) => act({ do: "move", concept, to: id }),
      {
        id: "",
        name: _("To the top level"),
      },
    );
  const merge = () =>
    pickConcept(_("Merge {name} into…", { name }), ({ id }) => remove("merge", id, id));
  return h(
    "div.row.tools",
    {},
    ui.button(_("Rename…"), rename),
    ui.button(_("Move…"), move),
    ui.button(_("Merge…"), merge),
    ui.button(_("Add below…"), addBelow),
    ui.button(_("Delete"), () => remove("delete", "", path.at(-1)?.id ?? ui.NONE)),
  );
}

/** @param {Api["ConceptDetail"]} own */
function description({ id: concept, definition, examples }) {
  const boxes = { definition: `definition ${concept}`, examples: `examples ${concept}` };
  const stored = { definition, examples: examples.join("\n") };

  async function save() {
    const typed = {
      definition: state.drafts[boxes.definition] ?? stored.definition,
      examples: state.drafts[boxes.examples] ?? stored.examples,
    };
    if (!(await act({ do: "describe", concept, ...typed }))) return;
    if (state.drafts[boxes.definition] === typed.definition) setDraft(boxes.definition, undefined);
    if (state.drafts[boxes.examples] === typed.examples) setDraft(boxes.examples, undefined);
  }

  const isChanged = Object.values(boxes).some((box) => box in state.drafts);
  return h(
    "details",
    {},
    h("summary", {}, _("Definition and examples"), h("span.quiet", {}, ` ${definition}`)),
    ui.field(_("Definition"), ui.box(boxes.definition, { rows: 2 }, stored.definition)),
    ui.field(_("Examples, one on each line"), ui.box(boxes.examples, { rows: 3 }, stored.examples)),
    h("div.row", {}, ui.button(_("Save"), save, { look: "primary", off: !isChanged })),
  );
}

/** The documents with no label, and their topics. */
function rest() {
  const { value: topics, problem } = use("topics", "/topics", undefined);

  /** @param {Api["NewTopic"]} topic */
  async function adopt({ name, keywords }) {
    const saved = await act({ do: "add-concept", name, keywords });
    if (saved) go(addressOf(saved.concept));
  }

  /** @param {Api["NewTopic"]} topic */
  const line = (topic) =>
    h(
      "div.row.spread.topic",
      { key: topic.name },
      h(
        "p",
        {},
        h("b", {}, topic.name),
        " ",
        ui.link(address("documents", { topic: topic.name }), documents(topic.documents)),
        h("small.quiet", {}, topic.keywords.join(", ")),
      ),
      ui.button(_("Make it a concept"), () => adopt(topic)),
    );
  return [
    h(
      "div.card",
      {},
      h("h2", {}, _("No label")),
      h("h3", {}, _("Topics among these documents")),
      topics?.map(line) ?? ui.mistake(problem) ?? ui.waiting(_("Looking for topics…")),
      topics?.length === 0 && h("p.quiet", {}, _("They are too few to find topics in.")),
    ),
    documentList({ concept: ui.NONE }, "file"),
  ];
}
