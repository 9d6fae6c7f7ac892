// Showing why a hit is where it is.

import { h } from "./dom.js";

const WORDS = /[\p{L}\p{M}\p{N}]+/gu;

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;
const SNIPPET = 240;
const LEAD = 60; // characters before the first mark
const SCANNED = 20_000;

/** A regular expression's source for a word in any inflection. Lacking a stemmer, it lets the last letters vary. */
function inflected(word) {
  if (UNSPACED.test(word)) return word;
  const letters = [...word];
  const stem = letters
    .slice(0, Math.max(5, letters.length - 3))
    .join("")
    .replace(/(?<=...)s$/i, "");
  const ending = letters.length > 5 ? "\\p{L}{0,6}" : letters.length > 3 ? "\\p{L}{0,3}" : "s?";
  return `(?<![\\p{L}\\p{N}])${stem}${ending}(?![\\p{L}\\p{N}])`;
}

/** A pattern for a run of these phrases. Their first and last words also match alone; inner ones may be "of the". */
function anyOf(phrases, countsAlone = () => true) {
  const split = phrases.map((phrase) => phrase.match(WORDS)).filter(Boolean);
  const ends = split.flatMap((words) => [words[0], words.at(-1)]).filter(countsAlone);
  const forms = new Set([...split.map((words) => words.map(inflected).join("[ -]")), ...ends.map(inflected)]);
  const one = `(?:${[...forms].join("|") || "(?!)"})`;
  return `${one}(?:[ -]${one})*`;
}

/** A function that cuts a text to the part that matters, with a cluster's terms marked and the search's in bold. */
export function marker(terms, searched) {
  const sought = new RegExp(anyOf(searched), "iu");
  const pattern = new RegExp(`(${anyOf(terms, (word) => !sought.test(word))})|${sought.source}`, "giu");
  return (whole) => {
    const found = whole.length > SNIPPET ? [...whole.slice(0, SCANNED).matchAll(pattern)] : [];
    const first = (found.find((match) => match[1]) ?? found[0])?.index ?? 0;
    const text = around(whole, first < SNIPPET / 2 ? 0 : first - LEAD);
    const span = ({ 0: words, 1: isTerm, index }) => [index, index + words.length, isTerm ? "mark" : "b"];
    return wrapped(text, [...text.matchAll(pattern)].map(span));
  };
}

/** The text, with each run of words that `usual` lacks marked. */
export function differences(text, usual) {
  const known = new Set(usual.match(WORDS));
  const runs = [];
  let wasKnown = true;
  for (const { 0: word, index } of text.matchAll(WORDS)) {
    if (!known.has(word)) runs.push([wasKnown ? index : runs.pop()[0], index + word.length, "mark"]);
    wasKnown = known.has(word);
  }
  return wrapped(text, runs);
}

/** The text, with each `[start, end, tag]` wrapped in that tag. */
function wrapped(text, spans) {
  const parts = spans.flatMap(([start, end, tag], at) => [
    text.slice(spans[at - 1]?.[1], start),
    h(tag, {}, text.slice(start, end)),
  ]);
  return [...parts, text.slice(spans.at(-1)?.[1])];
}

function around(text, start) {
  let part = text.slice(start, start + SNIPPET);
  if (start) part = `…${part.replace(/^\S{0,20}\s/, "")}`;
  return start + SNIPPET < text.length ? `${part.replace(/\s\S{0,20}$/, "")}…` : part;
}
