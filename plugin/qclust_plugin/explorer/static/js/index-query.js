// A search as the engine's query DSL. What was typed only ever becomes a value, never syntax.

import { fieldsNamed, isDate, isNumber, parse, QueryError } from "./query.js";

const MAX_NAMED = 100; // fields for one word. Each is a clause, so beyond this the engine's default fields are searched.
const RANGES = { ">": "gt", ">=": "gte", "<": "lt", "<=": "lte" };
const PERIODS = { 4: "||/y", 7: "||/M", 10: "||/d" }; // by a date's length, so that 2024-03 means the whole month

// The kinds of field that can be searched. Those that take only some values say which `fit`.
const TEXT = { types: /^(text|match_only_text|search_as_you_type)$/ };
const KEYWORD = { types: /^(keyword|constant_keyword|wildcard)$/ };
const DATE = { types: /^date(_nanos)?$/, fit: isDate, holds: "dates", example: ">=2024-03-01" };
const KINDS = [
  TEXT,
  KEYWORD,
  DATE,
  { types: /^(byte|short|integer|double|(\w+_)?(long|float))$/, fit: isNumber, holds: "numbers", example: ">=3" },
  { types: /^boolean$/, fit: (text) => /^(true|false)$/.test(text), holds: "true or false", example: "true" },
  { types: /^(ip|version|flattened|flat_object)$/ },
];
const ID = {};

/** From `_field_caps`, a Map of each path that can be searched to its `kind`, and the `nested` object that it is in. */
export function searchableFields(caps) {
  const nests = Object.keys(caps).filter((path) => caps[path].nested);
  const fields = new Map([["_id", { path: "_id", kind: ID }]]);
  for (const path of Object.keys(caps).sort()) {
    const types = Object.keys(caps[path]).filter((type) => caps[path][type].searchable);
    // A pattern's indices may disagree on a type. Such a field is searched as text is, which skips what doesn't fit.
    const kinds = KINDS.filter((kind) => types.some((type) => kind.types.test(type)));
    const nested = nests.filter((nest) => path.startsWith(`${nest}.`)).sort((a, b) => b.length - a.length)[0];
    const kind = kinds.length > 1 ? TEXT : kinds[0];
    if (kind && !path.startsWith("_")) fields.set(path, { path, kind, nested });
  }
  return fields;
}

export function toQuery(search, fields) {
  function translate(part, isAmongOthers) {
    if (part.any) return anyOf(part.any.map((each) => translate(each)));
    if (part.not) return { bool: { must_not: translate(part.not) } };
    if (!part.all) return termQuery(part, fields, isAmongOthers);
    if (part.all.length < 2) return part.all.length ? translate(part.all[0]) : { match_all: {} };
    const each = { bool: { must: part.all.map((inner) => translate(inner, true)) } };
    // A keyword such as "New York" matches only whole, and people type it without quotes.
    const isPlain = part.all.every(({ text, field }) => text && !field);
    const whole = { text: part.all.map(({ text }) => text).join(" "), isPhrase: true };
    return isPlain ? anyOf([each, termQuery(whole, fields)]) : each;
  }
  return translate(parse(search));
}

const anyOf = (should) => (should.length === 1 ? should[0] : { bool: { should } });

function termQuery(term, fields, isAmongOthers) {
  const { field, text, isPhrase } = term;
  const isAnything = text === "*" && !isPhrase;
  if (isAnything && !field) return { match_all: {} };
  // A sub-field such as `title.keyword` finds nothing that its text doesn't, and would double the clauses.
  const isCopy = ({ path, kind }) => kind === KEYWORD && fields.get(path.replace(/\.?[^.]*$/, ""))?.kind === TEXT;
  const named = field
    ? fieldsNamed(field, [...fields.keys()]).map((path) => fields.get(path))
    : [...fields.values()].filter((each) => !isCopy(each));
  const fitting = named.filter(({ kind }) => isAnything || (kind.fit?.(text) ?? !term.comparison));
  if (!fitting.length) {
    const { holds, example } = named[0].kind;
    throw new QueryError(
      holds
        ? `“${field}” holds ${holds}, so it can’t be “${text}”. Try something like ${field}:${example}.`
        : `“${field}” holds no numbers or dates. To search for “${term.comparison}${text}”, put it in quotes.`,
    );
  }
  const inScope = ([path, group]) => {
    const query = anyOf(
      isAnything ? group.map((each) => ({ exists: { field: each.path } })) : clauses(term, group, isAmongOthers),
    );
    return path ? { nested: { path, query, ignore_unmapped: true } } : query;
  };
  return anyOf([...Map.groupBy(fitting, ({ nested }) => nested)].map(inScope));
}

/** Queries for a term in fields that are all at the top level, or all in one nested object. */
function clauses({ field, text, isPhrase, comparison }, group, isAmongOthers) {
  const paths = (...kinds) => group.filter(({ kind }) => kinds.includes(kind)).map(({ path }) => path);
  const range = (bounds) => (each) => {
    const value = each.kind === DATE ? text + (PERIODS[text.length] ?? "") : text;
    const format = each.kind === DATE && { format: "strict_date_optional_time" };
    return { range: { [each.path]: { ...Object.fromEntries(bounds.map((bound) => [bound, value])), ...format } } };
  };
  if (comparison) return group.map(range([RANGES[comparison]]));

  const isPattern = !isPhrase && text.includes("*");
  const ids = paths(ID).map(() => ({ ids: { values: [text] } }));
  // `lenient` skips a field that can't take the value, and `semantic_text`, which `_field_caps` reports as text.
  const match = (fields, more) => ({
    multi_match: {
      query: text,
      fields,
      lenient: true,
      ...(isPhrase ? { type: "phrase" } : { type: "most_fields", operator: "and" }),
      ...more,
    },
  });
  if (group.length > MAX_NAMED) {
    if (isPattern)
      throw new QueryError(`There are too many fields to look for “${text}” in all. Name one, as in name:${text}.`);
    const scope = field ?? group[0].nested;
    return [...ids, match(scope && [`${scope}.*`])];
  }
  const exact = (kind, value) => (path) => ({ [kind]: { [path]: { value, case_insensitive: true } } });
  const others = group.filter(({ kind }) => ![ID, TEXT, KEYWORD, DATE].includes(kind)).map(({ path }) => path);
  return [
    ...ids,
    // An analyser may drop a word such as "the", which must not keep the words beside it from matching.
    paths(TEXT).length > 0 && match(paths(TEXT), isAmongOthers && !isPattern && { zero_terms_query: "all" }),
    others.length > 0 && match(others),
    ...(isPattern
      ? paths(TEXT, KEYWORD).map(exact("wildcard", text.replace(/[?\\]/g, "\\$&")))
      : paths(KEYWORD).map(exact("term", text))),
    ...group.filter(({ kind }) => kind === DATE).map(range(["gte", "lte"])),
  ].filter(Boolean);
}
