// Draws a spec as Kibana's Vega panel does, with its interpreter and its one function, then clicks every row.
import { json } from "node:stream/consumers";
import * as vega from "vega";
import { expressionInterpreter } from "vega-interpreter";

const { spec, width, height } = await json(process.stdin);
const seen = { filters: [], warnings: [] };

vega.expressionFunction("kibanaAddFilter", (query, dataView, label) => {
  seen.filters.push({ query, dataView, label });
});
const logger = vega.logger(vega.Warn, undefined, (method, level, message) => seen.warnings.push([...message].join()));
const view = new vega.View(vega.parse(spec, undefined, { ast: true }), { expr: expressionInterpreter, logger });
await view.width(width).height(height).runAsync();
seen.svg = await view.toSVG();

const items = (name) => view.scenegraph().root.items[0].items.find((mark) => mark.name === name).items;
const counts = items("count");
seen.heading = items("heading")[0].text;
seen.rows = items("label").map(({ text, y }, row) => ({ label: text, count: counts[row].text, x: counts[row].x, y }));
for (const item of items("row")) {
  for (const { handler } of view._handler.handlers("click")) handler({ type: "click", preventDefault() {} }, item);
  await view.runAsync();
}
console.log(JSON.stringify(seen));
