// Buttons, boxes and dialogs.

import { h } from "../core/render.js";
import { changed } from "../core/route.js";
import { setDraft, state, update } from "../core/store.js";
import { _, number } from "../core/words.js";

/** @import {Child, Props} from "../core/render.js" */

/** The label of a document that belongs to no concept. */
export const NONE = "(none)";

/**
 * One that is `off` keeps the focus, which a disabled one would lose.
 * @param {Child} label
 * @param {() => unknown} action
 * @param {Props & {look?: string, off?: boolean}} options
 */
export function button(label, action, { look = "plain", off = false, ...props } = {}) {
  const onclick = () => void (off || action());
  return h(`button.${look}`, { type: "button", "aria-disabled": off, onclick, ...props }, label);
}

/** @param {string} href @param {Child[]} label */
export function link(href, ...label) {
  return h("a", { href }, ...label);
}

/** @param {string} text @param {Child} control */
export function field(text, control) {
  return h("label.field", {}, h("span", {}, text), control);
}

/** @param {string} value @param {(text: string) => void} onChange @param {Props} props */
export function input(value, onChange, props = {}) {
  /** @param {{target: HTMLInputElement}} event */
  const oninput = (event) => onChange(event.target.value);
  return h(props.rows ? "textarea" : "input", { autocomplete: "off", value, oninput, ...props });
}

/** Its text is the draft of that name. @param {string} name @param {Props} props */
export function box(name, props = {}, initial = "") {
  return input(state.drafts[name] ?? initial, (text) => setDraft(name, text), props);
}

/**
 * @param {string} value
 * @param {string[][]} options Each is a value and its wording.
 * @param {(value: string) => void} onChange
 */
export function select(value, options, onChange) {
  /** @param {{target: HTMLSelectElement}} event */
  const onchange = (event) => onChange(event.target.value);
  const items = options.map(([own, text]) => h("option", { key: own, value: own }, text ?? own));
  return h("select", { value, onchange }, items);
}

/**
 * @param {Child} label
 * @param {boolean} checked
 * @param {() => void} onchange
 * @param {Props} props
 */
export function tick(label, checked, onchange, props = {}) {
  return h("label.tick", {}, h("input", { type: "checkbox", checked, onchange, ...props }), label);
}

/** @param {() => unknown} action @param {Child[]} children */
export function form(action, ...children) {
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    action();
  };
  return h("form.row", { onsubmit }, ...children);
}

/** @param {string} label */
export function submit(label) {
  return h("button.primary", {}, label);
}

/** @param {string} text */
export function waiting(text = _("Loading…")) {
  return h("p.quiet.waiting", { role: "status" }, text);
}

/** @param {string | undefined} text */
export function mistake(text) {
  return text ? h("p.mistake", { role: "alert" }, text) : null;
}

/** @param {number} page @param {{total: number, size: number}} list */
export function pager(page, { total, size }) {
  const pages = Math.ceil(total / size);
  /** @param {number} other @param {string} label */
  const turn = (other, label) =>
    h("a.button", { href: changed({ page: String(other) }), onclick: () => scrollTo(0, 0) }, label);
  const place = _("Page {page} of {pages}", { page: number(page + 1), pages: number(pages) });
  return h(
    "div.row.pager",
    {},
    page > 0 && turn(Math.max(Math.min(page, pages) - 1, 0), _("Previous")),
    pages > 1 && h("span.quiet", {}, place),
    page + 1 < pages && turn(page + 1, _("Next")),
  );
}

/** @param {string} title @param {() => Child} content */
export function openDialog(title, content) {
  const dialog = () =>
    h(
      "dialog",
      {
        key: title,
        "aria-label": title,
        mounted: (/** @type {HTMLDialogElement} */ element) => element.showModal(),
        onclose: () => state.dialog === dialog && update({ dialog: null }),
      },
      h("h2", {}, title),
      mistake(state.problem),
      content(),
      button("×", closeDialog, { look: "close", "aria-label": _("Close") }),
    );
  update({ dialog, problem: "" });
}

export function closeDialog() {
  document.querySelector("dialog")?.close();
  update({ dialog: null });
}
