// What floats above the page: menus, the dialog and the toast.

import { button, byId, fill, h } from "./dom.js";

const MARGIN = 8;
const TOAST_MS = 6000;
let toastTimer;

export function toast(...content) {
  fill(byId("toast"), content);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(byId("toast")), TOAST_MS);
}

/** A modal form. It closes once `submit` succeeds, and shows the reason if that fails. */
export function ask(title, content, action, submit) {
  const dialog = byId("dialog");
  const problem = h("p.problem", { role: "alert" });
  const confirm = h("button.button.primary", {}, action);
  const footer = h(
    "footer",
    {},
    button("Cancel", () => dialog.close()),
    confirm,
  );
  const form = h("form", { onsubmit }, h("h2", { id: "dialog-title" }, title), content, problem, footer);

  async function onsubmit(event) {
    event.preventDefault();
    confirm.disabled = true;
    try {
      await submit(new FormData(form));
      if (form.isConnected) dialog.close();
    } catch (error) {
      if (form.checkVisibility()) fill(problem, error.message);
      else toast(error.message);
    }
    confirm.disabled = false;
  }

  fill(dialog, form).showModal();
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
