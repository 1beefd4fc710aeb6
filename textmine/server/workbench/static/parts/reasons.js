// A text with its highlights, and the reasons for an answer.

import { h } from "../core/render.js";
import { _, percent } from "../core/words.js";
import { button } from "./controls.js";

const STRONG = 0.5;

/** @param {Api["Card"]["pieces"]} pieces */
export function marked(pieces) {
  return pieces.map(([text, weight]) => {
    if (!weight) return text;
    const looks = [weight < 0 && "against", Math.abs(weight) > STRONG && "strong"];
    return h(["mark", ...looks.filter(Boolean)].join("."), {}, text);
  });
}

/** @param {Api["Named"][]} concepts */
export function names(concepts) {
  return concepts.map((concept) => concept.name).join("; ") || _("No label");
}

/** @param {Api["Explanation"]} found */
export function legend({ label, exclusions }) {
  return [
    label &&
      h(
        "p.quiet.legend",
        {},
        h("mark.strong", {}, _("speaks for {name}", { name: label.name })),
        " ",
        h("mark.against", {}, _("speaks against it")),
        ` ${_("The darker, the stronger.")}`,
      ),
    exclusions.map(({ text, concept }) =>
      h("p.legend", {}, _("The exclusion “{text}” rules out {concept}.", { text, concept })),
    ),
  ];
}

/**
 * @param {Api["Explanation"]} found
 * @param {(label: string) => void} onLabel Asks for the reasons of another label.
 */
export function reasons(found, onLabel) {
  /** @param {Api["Scored"]} own */
  const label = (own) =>
    button(`${own.name} ${percent(own.score)}`, () => onLabel(own.id), {
      look: "chip",
      "aria-pressed": own.id === found.label?.id,
    });
  /** @param {string} title @param {string[]} words */
  const listed = (title, words) =>
    words.length > 0 && h("p", {}, h("b", {}, title), ` ${words.join(", ")}`);
  return [
    h(
      "div.row.answer",
      {},
      h("b", {}, _("The model's answer:")),
      found.answer.length ? found.answer.map(label) : `${_("No label")}. ${_(found.note)}`,
    ),
    legend(found),
    h("p.text.reading", {}, marked(found.pieces)),
    listed(_("Words for:"), found.words_for),
    listed(_("Words against:"), found.words_against),
    listed(
      _("Mixture:"),
      found.mixture.map((own) => `${own.name} ${percent(own.score)}`),
    ),
  ];
}
