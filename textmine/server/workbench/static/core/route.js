// The address says which screen is shown and with what, so that Back and links work.

import { state, update } from "./store.js";

/** @typedef {Record<string, string>} Parameters */

export function screenName() {
  return state.route.split("?")[0] || "concepts";
}

/** @returns {Parameters} */
export function parameters() {
  return Object.fromEntries(new URLSearchParams(state.route.split("?").slice(1).join("?")));
}

/** @param {string} screen @param {Parameters} values */
export function address(screen, values = {}) {
  const query = String(new URLSearchParams(Object.entries(values).filter(([, value]) => value)));
  return query ? `#${screen}?${query}` : `#${screen}`;
}

/** This screen's, with some changes, and from its first page. @param {Parameters} changes */
export function changed(changes) {
  return address(screenName(), { ...parameters(), page: "", ...changes });
}

/** @param {string} target @param {{replace?: boolean}} options */
export function go(target, { replace = false } = {}) {
  if (replace) history.replaceState(null, "", target);
  else history.pushState(null, "", target);
  follow();
}

export function follow() {
  update({ route: location.hash.slice(1), dialog: null, problem: "" });
}
