// The panel below the tree: the choice of a profile, and its folders.

import { remembered } from "./api.js";
import { showProfile, undoButton } from "./changes.js";
import { button, byId, counted, fill, h, icon, number } from "./dom.js";
import { askToDeleteProfile, askToKeep } from "./folder-dialogs.js";
import { profileNames } from "./profiles.js";
import { linkTo, retry, TOP } from "./state.js";

const CHOOSE_HINT = "Choose a profile to see these under your own names.";
const FILE_HINT = "File a cluster or a few hits, and the tree learns your names.";

let unfolded = !matchMedia("(width < 720px), (height < 520px)").matches; // on a phone, the hits need the room

export async function showFolders(view, signal) {
  const { state, root, profile } = view;
  const panel = byId("folders");
  if (!root.mode.hasFolders) {
    panel.hidden = true;
    return;
  }
  // A refusal is remembered like a reply, so that each click doesn't ask again.
  const listing = () =>
    profileNames().then(
      (names) => ({ names }),
      (error) => ({ error }),
    );
  const { names = [], error } = await remembered("profile names", listing);
  const problem = error ?? view.profileProblem;
  if (signal.aborted) return;

  const hint = problem?.message ?? (names.length && !state.profile ? CHOOSE_HINT : FILE_HINT);
  const hasNewTopics = state.index && root.clusters.some((node) => !node.folder);
  const focused = panel.contains(document.activeElement) && document.activeElement.id;
  panel.hidden = Boolean(state.file) && !names.length && !state.profile;
  panel.classList.toggle("refused", Boolean(problem));
  // A shared link may name a profile that this user doesn't have. It is listed too, so that they can deselect it.
  const choices = new Set([...names, state.profile].filter(Boolean));
  fill(
    panel,
    h("h2", {}, "Folders", choices.size > 0 && chooser(choices, state.profile)),
    profile?.folders.length ? folderList(profile.folders, state.folder) : h("p.hint", {}, hint),
    h(
      "div.links",
      {},
      problem && button("Try again", retry, null, "link"),
      hasNewTopics && button("Keep these topics…", () => askToKeep(view), null, "link.filing"),
      names.includes(state.profile) && button("Delete profile…", () => askToDeleteProfile(state.profile), null, "link"),
      undoButton(),
    ),
  );
  if (focused) byId(focused)?.focus();
}

function chooser(names, chosen) {
  const options = ["", ...names].map((value) => h("option", { value, selected: value === chosen }, value || "None"));
  const onchange = ({ target }) => showProfile({ ...TOP, profile: target.value });
  return h(
    "label.button",
    {},
    h("span.soft", {}, "Profile"),
    h("select.clip", { id: "profile", onchange }, options),
    icon("down"),
  );
}

function folderList(folders, opened) {
  const row = ({ name, path, level, filings }, place) =>
    h(
      "a.facet",
      { ...linkTo({ at: "", folder: path }), id: `folder-${place}`, "aria-current": path === opened, "--level": level },
      icon("folder"),
      h("span.clip", { dir: "auto" }, name),
      h("span.count", {}, number(filings)),
    );
  const rows = folders.map((folder, place) => h("li", {}, row(folder, place)));
  return h(
    "details",
    { open: unfolded, ontoggle: ({ target }) => (unfolded = target.open) },
    h("summary.hint", {}, counted(folders.length, "folder")),
    h("ol", {}, rows),
  );
}
