// An opened folder: what is filed in it, whatever the search and whichever index it came from.

import { button, counted, h, icon } from "./dom.js";
import { filedMark } from "./filing.js";
import { askToDeleteFolder, askToMove } from "./folder-dialogs.js";
import { paged } from "./paging.js";
import { filingsIn } from "./profiles.js";

export function folderHeading({ state: { folder }, profile }) {
  const count = filingsIn(profile, folder).length;
  return {
    title: [icon("folder"), folder],
    about: count ? `${counted(count, "document")} filed here or in a subfolder` : "Nothing is filed here any more.",
    actions: count > 0 && [
      button("Rename or move…", () => askToMove(folder)),
      button("Delete…", () => askToDeleteFolder(folder)),
    ],
  };
}

export function filingList(view, signal) {
  const filings = filingsIn(view.profile, view.state.folder);
  const page = async (from, size) => filings.slice(from, from + size).map(card);
  return paged("ol.hits", page, { total: filings.length, place: view.place, signal });
}

const card = (filing) =>
  h(
    "li.hit",
    {},
    h("p", { dir: "auto" }, filing.excerpt),
    h("div.meta", {}, filedMark(filing), h("span.clip", {}, `${filing._index} / ${filing._id}`)),
  );
