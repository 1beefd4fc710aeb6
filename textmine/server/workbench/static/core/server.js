// Asking the server. `latest` is the one place where a reply that comes too late is dropped.

import { state, update } from "./store.js";
import { _ } from "./words.js";

const RETRY_MILLISECONDS = 1000;
const UNAUTHORIZED = 401;

/** The server did not take the request up, so it can be sent again. */
export class Unreachable extends Error {}

/** @param {string} path @param {RequestInit} options */
export async function request(path, options = {}) {
  const response = await fetch(`workbench${path}`, options).catch(() => null);
  const cutOff = !response ? "down" : response.status === UNAUTHORIZED ? "token" : "";
  if (cutOff !== state.cutOff) update({ cutOff });
  if (!response || cutOff) throw new Unreachable(_("The server does not answer."));
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(detail ?? _("Something went wrong in the server. Its terminal says what."));
}

/**
 * @template {Path} P
 * @param {P} path
 * @param {Sent<P>} body
 * @returns {Promise<Received<P>>}
 */
export async function ask(path, body) {
  const headers = { "content-type": "application/json" };
  const response = await request(path, { method: "POST", headers, body: JSON.stringify(body) });
  return response.json();
}

/** @type {Map<string, Promise<unknown>>} */
const turns = new Map();

/**
 * A slot has one request under way. One that a later one overtakes gives null, or is never sent.
 * @template {Path} P
 * @param {string} slot
 * @param {P} path
 * @param {Sent<P>} body
 * @returns {Promise<{value?: Received<P>, problem?: string} | null>}
 */
export function latest(slot, path, body) {
  const isLatest = () => turns.get(slot) === turn;
  /** @type {Promise<{value?: Received<P>, problem?: string} | null>} */
  const turn = Promise.resolve(turns.get(slot)).then(async () => {
    while (isLatest()) {
      try {
        const value = await ask(path, body);
        return isLatest() ? { value } : null;
      } catch (error) {
        if (error instanceof Unreachable) await pause();
        else if (isLatest()) return { problem: /** @type {Error} */ (error).message };
      }
    }
    return null;
  });
  turns.set(slot, turn);
  return turn;
}

/** @type {Map<string, string>} */
const wanted = new Map();

/**
 * What the server has for a part of a screen. It is asked again when the body or `version` changes.
 * `value` answers this very body. `shown` may be an earlier one's, to look at meanwhile.
 * @template {Path} P
 * @param {string} slot
 * @param {P} path
 * @param {Sent<P>} body
 * @param {unknown} version
 * @returns {{value?: Received<P>, shown?: Received<P>, problem?: string}}
 */
export function use(slot, path, body, version = state.status?.version) {
  const asked = JSON.stringify(body ?? null);
  if (wanted.get(slot) !== `${version} ${asked}`) {
    wanted.set(slot, `${version} ${asked}`);
    latest(slot, path, body).then((reply) => {
      if (reply) update({ replies: { ...state.replies, [slot]: { asked, ...reply } } });
    });
  }
  const reply = state.replies[slot];
  const shown = /** @type {Received<P> | undefined} */ (reply?.value);
  return reply?.asked === asked ? { value: shown, shown, problem: reply.problem } : { shown };
}

/**
 * The server answers only when something has changed.
 * @param {(status: Api["Status"]) => void} listener
 */
export async function watch(listener) {
  for (;;) {
    try {
      const since = state.cutOff ? "" : (state.status?.version ?? "");
      listener(await ask("/status", { since }));
      await visible();
    } catch {
      await pause();
    }
  }
}

/** A browser has few connections to a host, so tabs out of sight hold none. */
async function visible() {
  if (document.hidden) {
    await new Promise((resolve) => addEventListener("visibilitychange", resolve, { once: true }));
  }
}

export function pause() {
  return new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
}

/** It sorts by time. */
export function newKey() {
  const [random] = crypto.getRandomValues(new Uint32Array(1));
  return `${Date.now().toString(36)}-${random.toString(36)}`;
}
