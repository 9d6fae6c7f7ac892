// Light or dark: the system's choice, until the user makes one. A script of its own, so that it runs early.

import { store, stored } from "./storage.js";

const page = document.documentElement.style;

document.getElementById("theme").addEventListener("click", () => {
  const isDark = page.colorScheme ? page.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  page.colorScheme = isDark ? "light" : "dark";
  store("theme", page.colorScheme);
});

page.colorScheme = stored("theme");
