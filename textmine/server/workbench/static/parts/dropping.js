// Dropping files in, and seeing how they were read.

import { h } from "../core/render.js";
import { ask, request, use } from "../core/server.js";
import { state, update, work } from "../core/store.js";
import { _, documents, number } from "../core/words.js";
import { button, waiting } from "./controls.js";

/** @typedef {Sent<"/discard">["role"]} Role */

export function useLook() {
  return use("look", "/look", state.choices, `${state.drops} ${state.status?.project?.key}`);
}

/** @param {Role} role @param {string} label @param {string[]} files Those that are there. */
export function dropZone(role, label, files) {
  /** @param {() => Promise<unknown>} change */
  const changing = (change) =>
    work(role, () =>
      change().finally(() => {
        update({ drops: state.drops + 1, choices: role === "sheet" ? state.choices : {} });
      }),
    );

  /** @param {File[]} chosen */
  const upload = (chosen) =>
    changing(async () => {
      for (const file of chosen) {
        const query = new URLSearchParams({ name: file.name, role });
        await request(`/upload?${query}`, { method: "PUT", body: file });
      }
    });

  /** The file box covers the zone, and takes drops itself. @param {{target: HTMLInputElement}} event */
  function onchange({ target }) {
    upload([...(target.files ?? [])]);
    target.value = "";
  }

  /** @param {string} name */
  const chip = (name) =>
    h(
      "span.chip",
      { key: name },
      h("span", {}, name),
      button("×", () => changing(() => ask("/discard", { name, role })), {
        look: "sign",
        "aria-label": _("Remove {text}", { text: name }),
      }),
    );
  const isWorking = state.working.includes(role);
  const props = { type: "file", multiple: role === "documents", disabled: isWorking, onchange };
  return [
    h("label.drop", {}, h("input", props), isWorking ? waiting(_("Copying…")) : label),
    h("div.row", {}, files.map(chip)),
  ];
}

/** @param {Api["Look"]} look */
export function account({ documents: size, known, left_out, labels, more_labels, examples }) {
  /** @param {Api["Counted"][]} list */
  const counted = (list) => list.map((own) => `${own.text} (${number(own.documents)})`).join(", ");
  const more = more_labels ? `, ${_("and {n} more", { n: number(more_labels) })}` : "";
  return h(
    "div.account",
    {},
    h("p", {}, h("b", {}, documents(size))),
    known > 0 && h("p", {}, _("{n} of them are in the project already.", { n: number(known) })),
    left_out.length > 0 && h("p", {}, h("b", {}, _("Left out:")), ` ${counted(left_out)}`),
    labels.length > 0 && h("p", {}, h("b", {}, _("Labels:")), ` ${counted(labels)}${more}`),
    examples.map(({ id, text, labels: own }) =>
      h("p.excerpt", {}, h("small.quiet", {}, [id, ...own].join(" · ")), text),
    ),
  );
}
