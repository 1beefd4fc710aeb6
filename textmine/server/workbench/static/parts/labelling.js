// The dialog that labels one document or many.

import { act } from "../core/actions.js";
import { h } from "../core/render.js";
import { setDraft, setTicks, state, toggled } from "../core/store.js";
import { _ } from "../core/words.js";
import { button, closeDialog, NONE, openDialog, tick } from "./controls.js";
import { conceptSearch, type } from "./search.js";

/** Keeps a concept's name for as long as it is ticked somewhere. @param {Api["Named"]} concept */
export function learnName({ id, name }) {
  setDraft(`name ${id}`, name);
}

/** @param {string} id */
export function named(id) {
  return { id, name: state.drafts[`name ${id}`] ?? id };
}

/**
 * @param {string} title
 * @param {{digests: string[]} | {matching: Api["Filter"], expected: number}} documents
 * @param {Api["Card"]} [card] If there is just one.
 */
export function openLabelling(title, documents, card) {
  const own = card?.labels ?? [];
  own.forEach(learnName);
  setTicks(
    "labels",
    own.map((concept) => concept.id),
  );
  setTicks("keep", []);
  type("picker", "");

  /** @param {string[]} labels */
  function save(labels) {
    const keep = state.ticks.keep.length > 0 && labels.length > 0;
    closeDialog();
    if (!card) setTicks("documents", []);
    act({ do: "label", labels, keep, ...documents });
  }

  /** @param {Api["Named"]} concept */
  function add(concept) {
    learnName(concept);
    setTicks("labels", [...new Set([...state.ticks.labels, concept.id])]);
  }

  /** @param {string} id */
  function chip(id) {
    const { name } = named(id);
    const remove = () => setTicks("labels", toggled(state.ticks.labels, id));
    const props = { look: "sign", "aria-label": _("Remove {text}", { text: name }) };
    return h("span.chip", { key: id }, h("span", {}, name), button("×", remove, props));
  }

  openDialog(title, () => {
    const { labels, keep } = state.ticks;
    const switchKeep = () => setTicks("keep", toggled(keep, "yes"));
    const isRemovable = card?.source !== "model";
    return [
      h("div.row.chosen", {}, labels.map(chip)),
      conceptSearch("picker", add),
      !card && tick(_("They keep their other labels"), keep.length > 0, switchKeep),
      h(
        "div.row",
        {},
        button(_("Save"), () => save(labels), { look: "primary", off: !labels.length }),
        button(_("No concept fits"), () => save([NONE])),
        isRemovable && button(_("Leave it to the model"), () => save([])),
      ),
    ];
  });
}
