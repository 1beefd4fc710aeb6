// A concept's keywords and exclusions, and what each matches.

import { act, actOnDraft } from "../core/actions.js";
import { h } from "../core/render.js";
import { address } from "../core/route.js";
import { use } from "../core/server.js";
import { project, setDraft, state } from "../core/store.js";
import { _, documents, number } from "../core/words.js";
import { box, button, form, link, mistake, submit } from "./controls.js";
import { marked } from "./reasons.js";

const PREVIEWED_DOCUMENTS = 3;

/** @param {Api["ConceptDetail"]} own */
export function keywordEditor({ id: concept, keywords, exclusions, suggested }) {
  const typing = `keywords ${concept}`;
  const opened = `keyword ${concept}`;
  const every = { keywords: [...keywords, ...exclusions, ...suggested], typed: "" };
  const known = use("keywords", "/matches", every, project().documents).shown ?? [];
  const matches = new Map(known.map((match) => [match.text, match]));

  /** @param {string} text @param {string} look @param {Api["Words"]["do"]} change */
  function chip(text, look, change) {
    const isOpen = state.drafts[opened] === text;
    const count = matches.get(text)?.documents;
    const size = h("small", {}, count === undefined ? "" : ` ${number(count)}`);
    const isNew = change === "add-words";
    const label = isNew ? _("Add {text}", { text }) : _("Remove {text}", { text });
    const edit = () => act({ do: change, concept, text, exclusion: look === "against" });
    return h(
      `span.chip.${look}`,
      { key: text, "data-idle": count === 0 },
      button([text, size], () => setDraft(opened, isOpen ? undefined : text), {
        "aria-expanded": isOpen,
      }),
      button(isNew ? "+" : "×", edit, { look: "sign", "aria-label": label }),
    );
  }

  /** @param {string} title @param {string[]} words @param {string} look */
  function group(title, words, look) {
    const change = look === "suggested" ? "add-words" : "remove-word";
    const open = words.includes(state.drafts[opened]) && matches.get(state.drafts[opened]);
    return h(
      "div",
      {},
      words.length > 0 && h("h3", {}, title),
      h(
        "div.row",
        {},
        words.map((text) => chip(text, look, change)),
      ),
      open && preview("opened keyword", [open]),
    );
  }

  /** @param {boolean} exclusion */
  const add = (exclusion) =>
    actOnDraft(typing, (text) => ({ do: "add-words", concept, text, exclusion }));
  const typed = state.drafts[typing]?.trim();
  const trial = typed ? use("typed", "/matches", { keywords: [], typed }) : {};
  const hint = _("New keywords, with commas between them");
  return h(
    "div",
    {
      onkeydown: (/** @type {KeyboardEvent} */ e) =>
        void (e.key === "Escape" && setDraft(opened, "")),
    },
    group(_("Keywords"), keywords, "for"),
    group(_("Exclusions"), exclusions, "against"),
    form(
      () => add(false),
      box(typing, { placeholder: hint, "aria-label": hint }),
      submit(_("Add")),
      button(_("Exclude"), () => add(true)),
    ),
    trial.shown?.length ? preview("typed keyword", trial.shown) : mistake(trial.problem),
    !project().reads_keywords &&
      keywords.length > 0 &&
      h("p.quiet", {}, _("The recipe's model learns from labels alone, and ignores keywords.")),
    group(_("Suggested"), suggested, "suggested"),
  );
}

/** With some documents of the last. @param {string} slot @param {Api["Matched"][]} matches */
function preview(slot, matches) {
  const query = matches[matches.length - 1].text;
  const { shown } = use(slot, "/documents", { filter: { query } });
  const cards = shown?.cards.slice(0, PREVIEWED_DOCUMENTS) ?? [];
  return h(
    "div.preview",
    {},
    matches.map(matchedWords),
    cards.map((card) => h("p.excerpt", {}, marked(card.pieces))),
  );
}

/** @param {Api["Matched"]} match */
function matchedWords(match) {
  const words = match.words.map((word) => word.text);
  if (match.more_words) words.push(_("and {n} more", { n: number(match.more_words) }));
  return h(
    "p",
    {},
    h("b", {}, match.text),
    " ",
    link(address("documents", { query: match.text }), documents(match.documents)),
    h("span.quiet", {}, ` ${words.join(", ")}`),
  );
}
