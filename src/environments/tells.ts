import { datesIn, parseDate, parseTime, timesIn } from "../grounding/arguments/calendar.js";
import { numbersInWords } from "../grounding/arguments/number-words.js";
import { continentalNumbersIn, numbersIn } from "../grounding/arguments/numbers.js";

const VALUE_STARTS = /(?<![\p{L}\d]|\d[.,](?=\d))/uy;
const VALUE_ENDS = /(?:\.0+)?(?![\p{L}\d]|[.,]\d)/uy;

const folded = (text: string): string => text.toLowerCase().replaceAll("’", "'");

/** A pattern for each value would be simpler, but compiling one takes far longer than this search. */
function holdsWhole(text: string, value: string): boolean {
  for (let at = text.indexOf(value); at >= 0; at = at < text.length ? text.indexOf(value, at + 1) : -1) {
    VALUE_STARTS.lastIndex = at;
    VALUE_ENDS.lastIndex = at + value.length;
    if (VALUE_STARTS.test(text) && VALUE_ENDS.test(text)) return true;
  }
  return false;
}

/** Whether a text holds a value: as whole words or, for a number, a date or a time, in any usual spelling. */
export function tells(text: string, value: string): boolean {
  const lower = folded(text);
  if (holdsWhole(lower, folded(value))) return true;
  if (/^-?(?:0|[1-9]\d{0,11})(?:\.\d+)?$/.test(value)) {
    const numbers = [...numbersIn(lower), ...continentalNumbersIn(lower), ...numbersInWords(lower)];
    return numbers.some((each) => each.value === Number(value));
  }
  const { readings: [date] = [], time = parseTime(value) } = parseDate(value) ?? {};
  const hasTime = timesIn(lower).some((each) => each.value === time);
  if (!date) return hasTime;
  if (time && !hasTime) return false;
  return datesIn(lower).some(
    ({ value: { day, month, year = date.year } }) => day === date.day && month === date.month && year === date.year,
  );
}
