// Edits wait in the browser's storage until the server has them on disk. Each has a key, so one
// that is sent twice acts once. This tab's own can be undone and redone.

import { ask, newKey, pause, Unreachable } from "./server.js";
import { complain, project, setDraft, state, update } from "./store.js";
import { _ } from "./words.js";

/** @import {Letter, Reviewed, Step} from "./store.js" */

const MOST_STEPS = 200;
/** @type {Promise<unknown>} */
let posted = Promise.resolve();
/** A second Enter waits for the first, and then finds its text gone. @type {Promise<unknown>} */
let typed = Promise.resolve();

/** Settles when every edit so far is saved or refused. */
export function saved() {
  return posted;
}

/** Sends what an earlier page left unsent. */
export function resume() {
  const names = Object.keys(localStorage).filter((name) => name.startsWith(project().key));
  for (const name of names.sort()) post(JSON.parse(localStorage[name]));
}

/** @param {Letter} letter @returns {Promise<Api["Saved"] | null>} Null if it is refused. */
function post(letter) {
  const name = `${project().key} ${letter.key}`;
  localStorage.setItem(name, JSON.stringify(letter));
  update({ outbox: [...state.outbox, letter], problem: "" });
  const delivery = posted.then(async () => {
    const reply = await deliver(letter);
    localStorage.removeItem(name);
    update({ outbox: state.outbox.filter((other) => other !== letter) });
    return reply;
  });
  posted = delivery;
  return delivery;
}

/** @param {Letter} letter */
async function deliver(letter) {
  for (;;) {
    try {
      const reply = await ask("/act", letter);
      update({ notice: worded(letter.action, reply.text) });
      return reply;
    } catch (error) {
      if (!(error instanceof Unreachable)) {
        complain(error);
        return null;
      }
      await pause();
    }
  }
}

/** @param {Action} action @param {string} text */
function worded(action, text) {
  if (action.do === "undo") return _("Undone: {action}", { action: text });
  return action.do === "redo" ? _("Done again: {action}", { action: text }) : text;
}

/** @param {Action} action @param {Reviewed} [reviewed] The card that it answers. */
export async function act(action, reviewed) {
  const step = { key: newKey(), reviewed };
  record(step);
  const reply = await post({ key: step.key, action });
  if (!reply) update({ done: state.done.filter((other) => other !== step) });
  // The cards that wait may name a concept that has gone, or a document that now has a label.
  if (!reviewed || !reply) update({ queues: {} });
  return reply;
}

/** @param {Reviewed} reviewed */
export function skip(reviewed) {
  record({ key: "", reviewed });
  update({ notice: _("Skipped document {id}", { id: reviewed.question.id }) });
}

/** @param {Step} step */
function record(step) {
  update({ done: [...state.done, step].slice(-MOST_STEPS), undone: [] });
  if (step.reviewed) requeue(step.reviewed, false);
}

/** @param {Reviewed} reviewed @param {boolean} isBack Whether it is the next card, or leaves. */
function requeue({ kind, question }, isBack) {
  const others = (state.queues[kind] ?? []).filter((other) => other.digest !== question.digest);
  update({ queues: { ...state.queues, [kind]: isBack ? [question, ...others] : others } });
}

/** @param {Step | undefined} step */
export function undo(step = state.done.at(-1)) {
  if (!step) return;
  update({ done: state.done.filter((other) => other !== step), undone: [...state.undone, step] });
  reverse("undo", step);
}

export function redo() {
  const step = state.undone.at(-1);
  if (!step) return;
  update({ done: [...state.done, step], undone: state.undone.slice(0, -1) });
  reverse("redo", step);
}

/** @param {"undo" | "redo"} way @param {Step} step */
function reverse(way, { key, reviewed }) {
  if (key) post({ key: newKey(), action: { do: way, of: key } });
  else update({ notice: "" });
  if (reviewed) requeue(reviewed, way === "undo");
  else update({ queues: {} });
}

/** Any tab's action, by its line in the history. @param {"undo" | "redo"} way @param {number} of */
export async function reverseLine(way, of) {
  await post({ key: newKey(), action: { do: way, of } });
  update({ queues: {} });
}

/**
 * Acts on what is typed in a box. The text stays there until it is saved.
 * @param {string} box
 * @param {(text: string) => Action} action
 */
export function actOnDraft(box, action) {
  const sending = typed.then(async () => {
    const text = state.drafts[box] ?? "";
    const reply = text.trim() ? await act(action(text)) : null;
    const now = state.drafts[box] ?? "";
    if (reply && now.startsWith(text)) setDraft(box, now.slice(text.length) || undefined);
    return reply;
  });
  typed = sending;
  return sending;
}
