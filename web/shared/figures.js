// Numbers as text, as the terminal has them. What was not measured is a dash, never a zero.

export const ABSENT = "–";

/** @type {Intl.NumberFormat[]} */
const formats = [];

/**
 * @param {number} number
 * @param {number} decimals
 */
export function fixed(number, decimals) {
  if (!Number.isFinite(number)) return ABSENT;
  if (!formats[decimals]) {
    formats[decimals] = new Intl.NumberFormat("en-US", {
      minimumFractionDigits: decimals, maximumFractionDigits: decimals,
    });
  }
  return formats[decimals].format(number);
}

/** @param {number} number */
export function count(number) {
  return fixed(number, 0);
}

/**
 * A whole number in full, and any other to three digits or more.
 * @param {number} number
 */
export function plain(number) {
  const size = Math.abs(number);

  if (Number.isInteger(number) || size >= 100) return count(number);
  return size > 0 && size < 0.01 ? number.toPrecision(2) : fixed(number, size < 1 ? 3 : 2);
}

/** @param {number} number */
export function percent(number) {
  return Number.isFinite(number) ? `${fixed(number, 1)}%` : ABSENT;
}

/**
 * @param {number} number
 * @param {(number: number) => string} format
 */
export function signed(number, format) {
  return (number > 0 ? "+" : "") + format(number);
}

/**
 * Three digits, in the largest unit that fits.
 * @param {number} step from each unit to the next
 * @param {string[]} units
 * @param {number} scale the first unit's number in 1
 */
function inUnits(step, units, scale = 1) {
  return (/** @type {number} */ number) => {
    if (!Number.isFinite(number)) return ABSENT;

    let unit = 0;
    let rest = number * scale;

    for (; unit + 1 < units.length && Math.abs(rest) >= step - 0.5; unit++) rest /= step;
    if (rest === 0 && scale !== 1) return `0${units[units.length - 1]}`;

    const decimals = unit && Number(Math.abs(rest) < 9.995) + Number(Math.abs(rest) < 99.95);

    return fixed(rest, decimals) + units[unit];
  };
}

export const short = inUnits(1000, ["", " k", " M", " G", " T"]);
export const seconds = inUnits(1000, [" ns", " µs", " ms", " s"], 1e9);
export const bytes = inUnits(1024, [" B", " KiB", " MiB", " GiB", " TiB"]);
export const bandwidth = inUnits(1000, [" B/s", " kB/s", " MB/s", " GB/s", " TB/s"]);
