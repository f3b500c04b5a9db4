/** A row of a result's JSON, or the result itself. A value that was not measured is null. */
type Row = Record<string, any>;

/** What an element may be given to hold. Text is never read as markup. */
type Content = Node | string | number | null | undefined | false | Content[];

/** A section of the report. */
interface View {
  id: string;
  title: string;
  /** The keys of the result that need no plain table once this is drawn. */
  keys: string[];
  /** Null if the result has nothing for it. */
  draw(result: Row): Content;
}

interface Column {
  title: string;
  /** What it is sorted and filtered by. */
  value(row: Row): any;
  /** By default, the value as text. */
  cell?(row: Row): Content;
  /** "name" is code that may be long, "prose" is sentences, and "number" sorts largest first. */
  kind?: "number" | "name" | "prose";
}

/** TypeScript 4 does not know it. */
declare class DecompressionStream extends TransformStream<Uint8Array, Uint8Array> {
  constructor(format: "gzip");
}

/** The dashboard's history of a machine, socket, core or cgroup: a row for each tick. */
interface Series {
  label: string;
  level: string;
  rows: Row[];
}

/** The times that a chart shows, and that between two ticks, in seconds. */
interface Period {
  start: number;
  end: number;
  step: number;
}
