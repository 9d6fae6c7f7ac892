// What floats above the page: menus, the dialog and the toast.

import { button, byId, fill, h } from "./dom.js";

const MARGIN = 8;
const TOAST_MS = 10_000;
let toastTimer;

export function toast(...content) {
  fill(byId("toast"), content);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(byId("toast")), TOAST_MS);
}

/**
 * A modal form that shows what it will do. Gives true once that is done, or false if it is cancelled.
 *
 * `plan(form)` runs at first, after each edit and after a failure, and gives `{action, preview, submit}`. The button
 * is named `action`, and is off if there is no `submit`. That gets a signal, which aborts if the user cancels.
 */
export function ask(title, content, plan) {
  const dialog = byId("dialog");
  const { promise, resolve } = Promise.withResolvers();
  const cancelled = new AbortController();
  const fields = h("div.stack", { oninput: () => replan("") }, content);
  const preview = h("div.stack.preview", { role: "status" });
  const problem = h("p.problem", { role: "alert" });
  const confirm = h("button.button.primary", {}, "OK");
  const footer = h("footer", {}, button("Cancel", cancel), confirm);
  const form = h("form.stack", { onsubmit }, h("h2", { id: "dialog-title" }, title), fields, preview, problem, footer);
  let asked, submit;

  function cancel() {
    cancelled.abort();
    dialog.close();
    resolve(false);
  }

  // The button stays off until the preview is of what the form holds now, so nothing is confirmed unseen.
  async function replan(reason) {
    const data = (asked = new FormData(form));
    fill(problem, reason);
    confirm.disabled = true;
    form.ariaBusy = "true";
    const failed = (error) => ({ action: "Try again", preview: h("p.problem", {}, error.message), isRetry: true });
    const planned = await plan(data).catch(failed);
    if (data !== asked) return;
    submit = planned.submit;
    fill(preview, planned.preview);
    fill(confirm, planned.action).disabled = !submit && !planned.isRetry;
    form.ariaBusy = null;
  }

  async function onsubmit(event) {
    event.preventDefault();
    if (!submit) return replan("");
    fill(problem);
    fields.inert = confirm.disabled = true;
    form.ariaBusy = "true";
    try {
      await submit(cancelled.signal);
      if (form.isConnected) dialog.close();
      resolve(true);
    } catch (error) {
      if (cancelled.signal.aborted) return toast(error.name === "AbortError" ? "Cancelled." : error.message);
      fields.inert = false;
      await replan(error.message);
      footer.firstChild.focus();
    }
  }

  dialog.oncancel = cancel;
  fill(dialog, form).showModal();
  replan("");
  return promise;
}

/** Open each menu under its button, and let the arrow keys walk its items. */
export function startMenus() {
  for (const opener of document.querySelectorAll("[popovertarget]")) {
    const menu = opener.popoverTargetElement;
    menu.addEventListener("beforetoggle", () => {
      const { left, bottom } = opener.getBoundingClientRect();
      const room = document.documentElement.clientWidth - parseFloat(getComputedStyle(menu).width) - MARGIN;
      menu.style.left = `${scrollX + Math.max(MARGIN, Math.min(left, room))}px`;
      menu.style.top = `${scrollY + bottom + MARGIN}px`;
    });
    menu.addEventListener("keydown", (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step) return;
      event.preventDefault();
      const items = [...menu.querySelectorAll(":is(input, button):enabled")];
      items[items.indexOf(document.activeElement) + step]?.focus();
    });
  }
}
