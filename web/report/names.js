// Function names that fit.

const LONG_NAME = 48;

/**
 * A long name with its template arguments folded: "std::vector<…>::push_back".
 * @param {string} name
 */
export function briefName(name) {
  if (name.length <= LONG_NAME || !name.includes("<")) return name;

  let depth = 0;
  let brief = "";

  // Rust writes "<T as Trait>::f", and there the brackets hold what matters.
  for (const [part] of name.matchAll(/operator[<>=-]+|->|\w+|[^]/g)) {
    if (part === "<" && (depth || /\w$/.test(brief))) brief += depth++ ? "" : "<…";
    else if (part === ">" && depth) brief += --depth ? "" : ">";
    else if (!depth) brief += part;
  }
  return depth ? name : brief;
}
