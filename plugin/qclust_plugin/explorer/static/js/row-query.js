// A search as a test of a file's rows. Letter case and accents don't count, and a word may be part of a longer one.

import { leaves } from "./documents.js";
import { fieldsNamed, isDate, isNumber, parse, QueryError } from "./query.js";

const SIGNS = { ">": [1], ">=": [0, 1], "<": [-1], "<=": [-1, 0] };

const folded = (text) =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .replace(/\s+/g, " ")
    .toLowerCase();

export function rowsMatching(search, rows, fields) {
  function toTest(part) {
    if (part.all || part.any) {
      const tests = (part.all ?? part.any).map(toTest);
      return (values) => tests[part.all ? "every" : "some"]((test) => test(values));
    }
    if (part.not) {
      const test = toTest(part.not);
      return (values) => !test(values);
    }
    const paths = part.field && fieldsNamed(part.field, fields);
    const test = valueTest(part);
    return (values) => [...values].some(([path, value]) => (!paths || paths.includes(path)) && test(value));
  }
  if (!search.trim()) return rows;
  const test = toTest(parse(search));
  return rows.filter(({ id, doc }) => test(leaves({ _id: id, ...doc })));
}

function valueTest({ field, text, isPhrase, comparison }) {
  if (comparison) {
    const accepts = (sign) => SIGNS[comparison].includes(sign);
    const order = (a, b) => (a > b) - (a < b);
    const asDate = (value) => isDate(text) && isDate(value.slice(0, 10)) && order(value.slice(0, text.length), text);
    if (!isNumber(text) && !isDate(text)) {
      throw new QueryError(`“${text}” can’t be compared. Give a number, or a date such as 2024-03-01.`);
    }
    return (value) =>
      accepts(isNumber(text) && isNumber(value.trim()) ? order(Number(value), Number(text)) : asDate(value));
  }
  const pieces = isPhrase ? [folded(text)] : folded(text).split("*");
  const wantsNumber = field && !isPhrase && isNumber(text); // priority:1 must not find 10
  return (value) =>
    wantsNumber && isNumber(value.trim()) ? Number(value) === Number(text) : holdsInOrder(folded(value), pieces);
}

function holdsInOrder(text, pieces) {
  let end = 0;
  return pieces.every((piece) => {
    const start = text.indexOf(piece, end);
    end = start + piece.length;
    return start >= 0;
  });
}
