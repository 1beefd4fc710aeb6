// The one search for a concept, which every screen uses.

import { h } from "../core/render.js";
import { latest, use } from "../core/server.js";
import { setDraft, state } from "../core/store.js";
import { _, number } from "../core/words.js";
import { button, closeDialog, input, mistake, openDialog } from "./controls.js";

/** @import {Child} from "../core/render.js" */

const AT_ONCE = 30;

/**
 * @param {string} name Of its box.
 * @param {(concept: Api["Named"]) => void} onPick
 * @param {Child} [idle] What to show with no query, in place of the largest concepts.
 */
export function conceptSearch(name, onPick, idle) {
  const query = state.drafts[name] ?? "";
  const place = Number(state.drafts[`${name} place`] ?? 0);
  const most = Number(state.drafts[`${name} most`] ?? AT_ONCE);
  const isIdle = Boolean(idle) && !query;
  const { shown, problem } = isIdle ? {} : use(name, "/find", { query, most });
  const hits = shown?.hits ?? [];

  /** @param {Api["Named"]} concept */
  function pick(concept) {
    type(name, "");
    onPick({ id: concept.id, name: concept.name });
  }

  /** @param {KeyboardEvent} event */
  async function onkeydown(event) {
    if (event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && hits.length) {
      event.preventDefault();
      const next = (place + step + hits.length) % hits.length;
      setDraft(`${name} place`, String(next));
      document.getElementById(`${name}-${next}`)?.scrollIntoView({ block: "nearest" });
    } else if (event.key === "Escape") {
      type(name, "");
    } else if (event.key === "Enter" && !isIdle && (query || `${name} place` in state.drafts)) {
      event.preventDefault();
      // The list on the screen may be for fewer letters than have been typed.
      const hit = (await latest("pick", "/find", { query, most }))?.value?.hits[place];
      if (hit) pick(hit);
    }
  }

  /** @param {Api["Hit"]} hit @param {number} k */
  const option = (hit, k) =>
    h(
      "li",
      {
        id: `${name}-${k}`,
        role: "option",
        "aria-selected": k === place,
        onclick: () => pick(hit),
      },
      h("span.right.quiet", {}, number(hit.documents)),
      h("b", {}, hit.name),
      hit.synonym && h("span.quiet", {}, ` = ${hit.synonym}`),
      h("small.quiet", {}, hit.path.join(" › ")),
    );
  const label = _("Find a concept");
  const more = (shown?.total ?? 0) - hits.length;
  return h(
    "div.search",
    {},
    input(query, (text) => type(name, text), {
      role: "combobox",
      placeholder: label,
      autofocus: !idle,
      "aria-label": label,
      "aria-expanded": hits.length > 0,
      "aria-controls": `${name}-hits`,
      "aria-activedescendant": hits[place] && `${name}-${place}`,
      onkeydown,
    }),
    isIdle && idle,
    h("ul.hits", { id: `${name}-hits`, role: "listbox", "aria-label": label }, hits.map(option)),
    shown?.total === 0 && h("p.quiet", {}, _("No concept is found.")),
    more > 0 && showMore(more, () => setDraft(`${name} most`, String(most * 3))),
    mistake(problem),
  );
}

/** @param {number} count @param {() => void} action */
export function showMore(count, action) {
  return button(_("Show more ({n} left)", { n: number(count) }), action, { look: "quiet" });
}

/** @param {string} name @param {string} text */
export function type(name, text) {
  setDraft(name, text || undefined);
  setDraft(`${name} place`, undefined);
  setDraft(`${name} most`, undefined);
}

/**
 * @param {string} title
 * @param {(concept: Api["Named"]) => void} onPick
 * @param {Api["Named"]} [other] A choice that is no concept.
 */
export function pickConcept(title, onPick, other) {
  /** @param {Api["Named"]} concept */
  function pick(concept) {
    closeDialog();
    onPick(concept);
  }
  type("picker", "");
  openDialog(title, () => [
    conceptSearch("picker", pick),
    other &&
      h(
        "div.row",
        {},
        button(other.name, () => pick(other)),
      ),
  ]);
}
