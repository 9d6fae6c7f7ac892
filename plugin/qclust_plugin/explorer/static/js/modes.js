// The ways to group documents, by their name in the address.
//
// To add one, list it here and give it a radio button in index.html. A control there with `data-modes` shows only in
// the modes that it names.

const MODES = {
  topics: {
    /** The options that it sends. `detail` is from 1, the coarsest, to 9. */
    options: ({ profile, detail, clusters, model }) => ({
      ...(profile && { profile }),
      ...(detail && { granularity: (Number(detail) + 2) / 5 }),
      ...(clusters && { clusters: Number(clusters) }),
      ...(model === "off" && { model: false }),
    }),
    noun: "cluster",
    otherLabel: "Other",
    ifNone: "No topics were found. Try other fields, Records for names and addresses, or Logs.",
    hasFolders: true,
  },
  records: {
    options: ({ digits, detail }) => ({
      metric: "qgram",
      max_depth: 1,
      ...(digits && { mask_digits: true }),
      ...(detail && { threshold: (10 - Number(detail)) / 10 }),
    }),
    isReviewed: ({ digits, detail }) => !digits && !detail, // only matching by evidence has doubts
    noun: "group",
    otherLabel: "No duplicates",
    ifNone: "No two records are alike. Try a coarser cut or other fields.",
    hasSpellings: true, // a group is listed as its spellings, and the records in no group stay off the map
  },
  logs: {
    options: () => ({ metric: "template" }),
    noun: "template",
    otherLabel: "Other lines",
    ifNone: "No log lines were found. Choose the field that holds the message.",
    isFinal: true, // a template's lines would give the same template again
  },
};

export const modeName = ({ mode }) => (Object.hasOwn(MODES, mode) ? mode : "topics");

export const modeOf = (state) => MODES[modeName(state)];

/** The state's options that a search and a file have in common. */
export const optionsOf = (state) => ({
  ...modeOf(state).options(state),
  ...(state.field.length && { fields: state.field }),
});
