// The files that the work gives.

import { saved } from "../core/actions.js";
import { h } from "../core/render.js";
import { request } from "../core/server.js";
import { project, state, work } from "../core/store.js";
import { _ } from "../core/words.js";
import { button } from "../parts/controls.js";

const KEPT_MILLISECONDS = 60_000;

export function downloadScreen() {
  /** @param {string} title @param {string} text @param {Download[]} files */
  const offer = (title, text, ...files) =>
    h(
      "div.card",
      {},
      h("h2", {}, title),
      h("p.quiet", {}, text),
      h(
        "div.row",
        {},
        files.map((name) => downloadButton(name, `/download/${name}`)),
      ),
    );
  return h(
    "div.narrow",
    {},
    offer(
      _("Every document with its labels"),
      _(
        "A person's labels wherever there are any, and the model's elsewhere. A column says whose.",
      ),
      "predictions.xlsx",
      "predictions.csv",
    ),
    offer(_("The model"), _("It labels new documents without the workbench."), "model.textmine"),
    offer(
      _("The concepts"),
      _("With their keywords, definitions and examples, and all your changes."),
      "ontology.xlsx",
      "ontology.ttl",
    ),
    offer(
      _("The labelled documents"),
      _("Only those that a person labelled, as training data."),
      "labels.xlsx",
      "labels.jsonl",
    ),
    h(
      "p.quiet",
      {},
      _("Your work is always saved, beside {recipe}.", { recipe: project().recipe }),
    ),
  );
}

/** @param {string} name @param {string} path */
export function downloadButton(name, path) {
  async function download() {
    await saved();
    const href = URL.createObjectURL(await (await request(path)).blob());
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEPT_MILLISECONDS);
  }
  const isWorking = state.working.includes(name);
  const label = isWorking ? h("span.waiting", {}, _("Preparing {name}…", { name })) : name;
  return button(label, () => work(name, download), { off: isWorking });
}
