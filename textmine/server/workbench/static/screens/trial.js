// The answer for any text.

import { h } from "../core/render.js";
import { use } from "../core/server.js";
import { setDraft, state } from "../core/store.js";
import { _ } from "../core/words.js";
import { field, input, mistake } from "../parts/controls.js";
import { reasons } from "../parts/reasons.js";

export function trialScreen() {
  const { trial: text = "", "trial label": label = "" } = state.drafts;
  const { shown, problem } = text.trim() ? use("trial", "/try", { text, label }) : {};

  /** @param {string} typed */
  function type(typed) {
    setDraft("trial", typed);
    setDraft("trial label", undefined);
  }

  return h(
    "div.narrow",
    {},
    h("div.card", {}, field(_("Type or paste a text"), input(text, type, { rows: 6 }))),
    mistake(problem),
    shown &&
      h(
        "div.card",
        {},
        reasons(shown, (other) => setDraft("trial label", other)),
      ),
  );
}
