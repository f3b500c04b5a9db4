// Reading the rows of a result.

/**
 * A table, which may be missing.
 * @param {Row} row
 * @param {string} key
 * @returns {Row[]}
 */
export function rowsOf(row, key) {
  return Array.isArray(row[key]) ? row[key] : [];
}

/**
 * In the order of their first rows.
 * @template K
 * @param {Row[]} rows
 * @param {(row: Row) => K} keyOf
 * @returns {Map<K, Row[]>}
 */
export function groupBy(rows, keyOf) {
  const groups = new Map();

  for (const row of rows) {
    const key = keyOf(row);

    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(row);
  }
  return groups;
}

/**
 * @param {Row[]} rows
 * @param {string} key
 */
export function sum(rows, key) {
  return rows.reduce((total, row) => total + (row[key] || 0), 0);
}

/**
 * @param {Row[]} rows
 * @param {(row: Row) => number} valueOf
 */
export function largest(rows, valueOf) {
  return rows.reduce((most, row) => Math.max(most, valueOf(row) || 0), 0);
}

/**
 * "file.c:12".
 * @param {Row} row
 */
export function sourceLine(row) {
  return row.file ? `${row.file.split("/").pop()}${row.line ? `:${row.line}` : ""}` : null;
}

const SCOPE_KEYS = [
  "run", "cgroup", "region", "numa_node", "socket", "die", "core", "cpu", "tid", "pmu",
];

/**
 * What a row of counts is split by, other than time: "cpu 3"; or "".
 * @param {Row} row
 */
export function scopeOf(row) {
  const keys = typeof row.node === "number" ? ["node", ...SCOPE_KEYS] : SCOPE_KEYS;

  return keys.filter((key) => row[key] != null)
    .map((key) => `${key === "tid" && row.comm || key} ${row[key]}`).join(", ");
}

/**
 * "cpu_wait_seconds" as "CPU wait seconds".
 * @param {string} key
 */
export function titleOf(key) {
  const words = key.replace(/[_-]/g, " ").replace("topdown", "top-down")
    .replace(/\b(cpu|cpi|tlb|llc|numa|pmu|pid|tid|io|ip|dso|smt|id)(s?)\b/g,
      (_, word, plural) => word.toUpperCase() + plural);

  return words.charAt(0).toUpperCase() + words.slice(1);
}
