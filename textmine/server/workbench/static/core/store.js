// All that the page shows. Only `update` changes it, and the page is then drawn again.

/**
 * @import {Child} from "./render.js"
 * @typedef {"useful" | "random" | "doubtful"} QueueKind
 * @typedef {{kind: QueueKind, question: Api["Question"]}} Reviewed
 * @typedef {{key: string, reviewed?: Reviewed}} Step What can be undone. A skip has no key.
 * @typedef {{key: string, action: Action}} Letter
 * @typedef {{asked: string, value?: unknown, problem?: string}} Reply
 */

const initial = {
  status: /** @type {Api["Status"] | null} */ (null),
  /** Why the server does not answer. */
  cutOff: /** @type {"" | "down" | "token"} */ (""),
  problem: "",
  /** What was last done. */
  notice: "",
  /** What follows # in the address. */
  route: location.hash.slice(1),
  dialog: /** @type {(() => Child) | null} */ (null),
  /** By slot. */
  replies: /** @type {Record<string, Reply>} */ ({}),
  /** What is typed or chosen and not yet sent, by the name of its box. */
  drafts: /** @type {Record<string, string>} */ ({}),
  /** What is ticked, by the name of its group. */
  ticks: /** @type {Record<string, string[]>} */ ({}),
  /** The long jobs that are running. */
  working: /** @type {string[]} */ ([]),
  outbox: /** @type {Letter[]} */ ([]),
  done: /** @type {Step[]} */ ([]),
  undone: /** @type {Step[]} */ ([]),
  queues: /** @type {Partial<Record<QueueKind, Api["Question"][]>>} */ ({}),
  /** The queues for which the server had nothing more, and at which version. */
  exhausted: /** @type {Partial<Record<QueueKind, string>>} */ ({}),
  /** How to read the dropped files, and how often those have changed. */
  choices: /** @type {Api["Choices"]} */ ({}),
  drops: 0,
};

/** @type {Readonly<typeof initial>} */
export const state = initial;
let draw = () => {};
let isDue = false;

/** @param {Partial<typeof initial>} changes */
export function update(changes) {
  Object.assign(state, changes);
  if (isDue) return;
  isDue = true;
  queueMicrotask(() => {
    isDue = false;
    draw();
  });
}

/** @param {() => void} listener */
export function onUpdate(listener) {
  draw = listener;
}

/** For the screens, which are drawn only while one is open. */
export function project() {
  return /** @type {Api["Progress"]} */ (state.status?.project);
}

/** @param {string} name @param {string | undefined} text */
export function setDraft(name, text) {
  const { [name]: _old, ...others } = state.drafts;
  update({ drafts: text === undefined ? others : { ...others, [name]: text } });
}

/** @param {string} name @param {string[]} ticked */
export function setTicks(name, ticked) {
  update({ ticks: { ...state.ticks, [name]: ticked } });
}

/** @param {string[]} list @param {string} item */
export function toggled(list, item) {
  return list.includes(item) ? list.filter((each) => each !== item) : [...list, item];
}

/**
 * Runs a long job, which shows as such and is not started twice.
 * @param {string} name
 * @param {() => Promise<unknown>} job
 */
export async function work(name, job) {
  if (state.working.includes(name)) return;
  update({ working: [...state.working, name], problem: "" });
  try {
    await job();
  } catch (error) {
    complain(error);
  }
  update({ working: state.working.filter((each) => each !== name) });
}

/** @param {unknown} error */
export function complain(error) {
  update({ problem: /** @type {Error} */ (error).message });
}

/** Takes up what this tab had before a reload, and keeps it for the next. @param {string} key */
export function remember(key) {
  update(JSON.parse(sessionStorage.getItem(key) ?? "{}"));
  addEventListener("pagehide", () => {
    const { drafts, done, undone } = state;
    sessionStorage.setItem(key, JSON.stringify({ drafts, done, undone }));
  });
}
