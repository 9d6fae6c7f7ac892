// Light or dark: the system's choice, until the user makes one. A script of its own, so that the page
// doesn't depend on storage, which a browser may forbid.

const KEY = "qclust-theme";
const page = document.documentElement.style;

document.getElementById("theme").addEventListener("click", () => {
  const isDark = page.colorScheme ? page.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  page.colorScheme = isDark ? "light" : "dark";
  localStorage.setItem(KEY, page.colorScheme);
});

page.colorScheme = localStorage.getItem(KEY) ?? "";
