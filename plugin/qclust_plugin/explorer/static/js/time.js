// An index's dates: the period on show, and each cluster's trend within it.

import { call } from "./api.js";

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const PERIODS = { minute: 60_000, hour: HOUR, day: DAY, week: 7 * DAY, month: 30 * DAY, year: 365 * DAY };
const BARS = 10;
const MAX_TRENDS = 30;

/** The field that dates an index's documents, and its first and last moments. Null if there is none. */
export async function timeline(path, caps, searchable, signal) {
  const isDate = (name) =>
    Object.entries(caps[name] ?? {}).every(([type, it]) => /^date(_nanos)?$/.test(type) && it.aggregatable);
  const dates = [...searchable.values()].filter((each) => each.path !== "_id" && !each.nested && isDate(each.path));
  const field = (dates.find((each) => /^@timestamp$|creat|opened/i.test(each.path)) ?? dates[0])?.path;
  if (!field) return null;
  // A date in the future is usually a slip, and would leave the latest week empty.
  const past = { filter: { range: { [field]: { lte: "now" } } }, aggs: { span: { stats: { field } } } };
  const body = { size: 0, track_total_hits: true, aggs: { past } };
  const { hits, aggregations } = await call({ path, body }, signal).catch(() => ({})); // dates are only an extra
  const isDated = aggregations?.past.doc_count > hits?.total.value / 2; // else a trend would be of a few hits
  return isDated ? { field, first: aggregations.past.span.min, last: aggregations.past.span.max } : null;
}

/** The chosen period, which ends with the latest document, so that it also suits an index that has stopped growing. */
export function periodOf(state, dates) {
  if (!dates || !Object.hasOwn(PERIODS, state.period)) return null;
  const start = Math.floor(dates.last - PERIODS[state.period]) + 1;
  const range = (bound) => ({ range: { [dates.field]: { [bound]: start, format: "epoch_millis" } } });
  return { start, during: range("gte"), before: range("lt") };
}

/** For "What's new": the longest period, up to a week, that leaves most of the index to compare it with. */
export const periodForNews = ({ first, last }) =>
  ["week", "day", "hour"].find((name) => PERIODS[name] < (last - first) / 2) ?? "minute";

/** Give the first clusters a `trend`: their counts in equal steps of time. */
export async function addTrends({ state, source, root }, signal) {
  const { dates, path } = source;
  const nodes = root.clusters.slice(0, MAX_TRENDS).filter((node) => !node.trend);
  if (!dates || !nodes.length || root.mode.hasSpellings) return;
  const start = periodOf(state, dates)?.start ?? dates.first;
  const end = Math.floor(dates.last) + 1;
  // Steps of whole days, since a date with no time of day would leave gaps among shorter ones.
  const unit = end - start > 5 * DAY ? DAY : 1;
  const step = unit * Math.ceil((end - start) / BARS / unit);
  const length = Math.ceil((end - start) / step);
  if (length < 2) return;
  const edge = (bar) => `${end - (length - bar) * step}`;
  const ranges = Array.from({ length }, (_, bar) => ({ from: edge(bar), to: edge(bar + 1) }));
  const steps = { date_range: { field: dates.field, format: "epoch_millis", ranges } };
  const aggs = { each: { filters: { filters: nodes.map((node) => node.filter) }, aggs: { steps } } };
  const reply = await call({ path, body: { size: 0, query: root.query, aggs } }, signal).catch(() => ({}));
  reply.aggregations?.each.buckets.forEach(
    (bucket, place) => (nodes[place].trend = bucket.steps.buckets.map((bar) => bar.doc_count)),
  );
}
