// Confirming and correcting labels from the keyboard.

import { ask, count, edit, excerpt, fill, h, nameOf, percent, session } from "./page.js";

const KEYS = 9;
const NONE = "(none)";

export function reviewScreen() {
  const [summary, card] = [h("p", { class: "quiet" }), h("div", { class: "card" }, "Choosing documents…")];
  const search = h("input", { type: "search", placeholder: "Another concept", oninput: drawChoices });
  const choices = h("div", { class: "choices" });
  const [skipped, done] = [new Set(), []];
  let [queue, current, options, picked] = [[], null, [], new Set()];

  async function next() {
    current = null;
    if (!queue.length) {
      fill(card, "Choosing documents…");
      queue = await ask("queue", { skipped: [...skipped] });
    }
    if (!queue.length) return fill(card, "Nothing is left to review.");
    current = queue.shift();
    picked = new Set(current.given);
    search.value = "";
    const button = (key, text, onclick, classes) => h("button", { class: classes, onclick }, h("kbd", {}, key), ` ${text}`);
    fill(card,
      h("p", { class: "quiet" }, current.id,
        !current.given.length && " · the model gives it no label, so choose one, or None",
        current.labels.length > 0 && ` · labelled ${current.labels.map(nameOf).join(", ")}, which the model doubts`),
      excerpt(current, "reading"), choices, search,
      h("div", { class: "row" },
        button("Enter", "Confirm", confirm, "primary"), button("N", "None of these", none), button("S", "Skip", skip), button("U", "Undo", undo)),
      h("p", { class: "quiet" }, "A number gives that label", session.state.multilabel ? " or takes it away." : "; with Shift, one of several.",
        " Press / to find another."));
    drawChoices();
  }

  function drawChoices() {
    const wanted = search.value.trim().toLowerCase();
    const all = [...new Set([...picked, ...current.best.map(([id]) => id), ...session.names.keys()])];
    // The model's order, so that a key does not change its meaning while several are picked.
    const order = new Map(current.best.map(([id], place) => [id, place]));
    options = all.filter((id) => nameOf(id).toLowerCase().includes(wanted)).slice(0, KEYS)
      .sort((a, b) => (order.get(a) ?? KEYS) - (order.get(b) ?? KEYS));
    fill(choices, options.map((id, place) =>
      h("button", { "aria-pressed": String(picked.has(id)), onclick: (event) => pick(id, event.shiftKey) },
        h("kbd", {}, String(place + 1)), ` ${nameOf(id)}`)));
  }

  function pick(id, several) {
    if (!several && !session.state.multilabel) return (picked = new Set([id])), confirm();
    picked.has(id) ? picked.delete(id) : picked.add(id);
    search.value = "";
    drawChoices();
  }

  function none() {
    picked = new Set([NONE]);
    confirm();
  }

  async function confirm() {
    if (!current || !picked.size) return;
    const document = current;
    const agreed = document.spot_check ? picked.has(document.given[0] ?? NONE) : null;
    current = null;
    try {
      const line = await edit({ do: "label", digest: document.digest, labels: [...picked], agreed });
      done.push([document, line]);
    } catch (error) {
      current = document;
      picked.delete(NONE);
      throw error;
    }
    next();
  }

  function skip() {
    if (current) skipped.add(current.digest), next();
  }

  async function undo() {
    if (!done.length) return;
    const [document, line] = done.pop();
    await edit({ do: "undo", line });
    queue.unshift(document, ...(current ? [current] : []));
    next();
  }

  function onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.isComposing) return;
    const digit = /^(Digit|Numpad)([1-9])$/.exec(event.code)?.[2];
    const action = event.target === search
      ? { Enter: () => (search.blur(), options[0] && pick(options[0], event.shiftKey)), Escape: () => search.blur() }[event.key]
      : digit ? () => current && options[digit - 1] && pick(options[digit - 1], event.shiftKey)
      : { enter: event.target.tagName !== "BUTTON" && confirm, n: none, s: skip, u: undo, "/": () => search.focus() }[event.key.toLowerCase()];
    if (action) event.preventDefault(), action();
  }

  function refresh() {
    const { labelled, estimate } = session.state;
    fill(summary, `You have labelled ${count(labelled, "document")}. `, estimate
      ? [h("b", {}, `Accuracy so far: about ${percent(estimate.share)}`),
         ` (${percent(estimate.low)} to ${percent(estimate.high)}), from ${count(estimate.checks, "random spot check")}.`]
      : "Most are those that teach the model most. Every fourth is random, to estimate accuracy.");
  }

  next();
  return { element: h("div", { class: "narrow" }, summary, card), refresh, onKey };
}
