// Long lists, a page at a time, and the user's place in them.

import { button, byId, fill, h, number } from "./dom.js";
import { toast } from "./overlays.js";

const PAGE = 20;

const places = new Map(); // by address
let shown; // the address of the list on show

/**
 * A list of the items that `page(from, size)` gives, with a button for more until there are `total`, or `limit`.
 * It starts as long as it was at the user's `place`.
 */
export async function paged(selector, page, { total, limit = total, place, signal }) {
  const list = h(selector);
  const more = button("", showMore, null, "button.more");
  const rest = `Only the first ${number(limit)} of ${number(total)} can be listed. Narrow the search for the rest.`;
  const end = h("p.hint", { hidden: true }, rest);

  async function extend(size) {
    const from = list.children.length;
    const items = await page(from, Math.min(size, limit - from));
    list.append(...items);
    more.hidden = !items.length || list.children.length >= limit;
    end.hidden = limit === total || list.children.length < limit;
    fill(more, `Show more (${number(list.children.length)} of ${number(total)})`);
    return items;
  }

  async function showMore() {
    if (more.ariaBusy) return;
    more.ariaBusy = "true";
    const items = await extend(PAGE).catch((error) => void (signal.aborted || toast(error.message)));
    more.ariaBusy = null;
    // The button is gone after the last page, and would take the focus with it.
    if (more.hidden) Object.assign(items[0] ?? list, { tabIndex: -1 }).focus({ preventScroll: true });
  }

  await extend(Math.max(PAGE, place?.listed ?? 0));
  return [list, more, end];
}

/**
 * Notes how far the list on show has been read, and gives the place to return to in the next one. There is one only
 * after Back or Forward, or if the same address is shown again.
 */
export function leaveList(isBackOrForward) {
  const listed = byId("list").querySelector("ol")?.children.length;
  if (shown) places.set(shown, { listed, inner: byId("results").scrollTop, outer: scrollY });
  const returns = isBackOrForward || shown === location.search;
  shown = null;
  return returns ? places.get(location.search) : null;
}

export function showList(list, place) {
  fill(byId("list"), list);
  shown = location.search;
  byId("results").scrollTop = place?.inner ?? 0;
  // On a phone it is the whole page that scrolls.
  if (place) scrollTo(0, place.outer);
  else if (byId("results").getBoundingClientRect().top < 0) byId("results").scrollIntoView();
}
