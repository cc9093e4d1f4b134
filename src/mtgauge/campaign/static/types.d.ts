// What the server and the scripts exchange. Offsets count code points.

/**
 * A chip is a tag or placeholder: its start, its end and its label. `spare` has the labels of the
 * source's, which an editor may add. The screen adds the words `differing` from those beside it.
 */
type Shown = {
  text: string;
  chips: [number, number, string][];
  spare?: string[];
  differing?: Span[];
};

type Label = { name: string; description: string };
type Category = Label & { code: string };
type Anchor = { value: number; label: string; description: string };
type Scale = { criterion: string; title: string; low: number; high: number; anchors: Anchor[] };

type Form = {
  task: "score" | "rank" | "mark" | "edit";
  question: string;
  instructions: string[];
  shows: "source" | "reference" | null;
  scales: Scale[];
  severities: Label[];
  categories: Category[];
  causes: string[];
  suggests?: boolean;
};

type Side = "source" | "target";
type Languages = Record<Side, string>;
type Span = { start: number; end: number };
type Place = { side: Side; start: number | null; end: number | null };
type Mark = Place & {
  severity: string;
  omission: boolean;
  category: string;
  cause: string;
  comment: string;
};

type Answer = {
  seconds: number;
  scores?: Record<string, number>;
  ranks?: (number | null)[];
  errors?: Mark[];
  text?: string;
};

/**
 * What a rater has done with an item. `version` is the key of the `answer`, or "" without one.
 * `revision` counts the answers given. `conflicts` are those that another window gave unawares.
 */
type State = {
  answer: Answer | null;
  draft: Answer | null;
  version: string;
  revision: number;
  conflicts: { key: string; answer: Answer }[];
};

/**
 * A row without an `item` is context. Side by side, a segment has a row for each `column`, from 0.
 * The `suggested` marks stand until the rater changes them.
 */
type Row = Partial<State> & {
  original: Shown | null;
  outputs: Shown[];
  item?: number;
  column?: number;
  suggested?: Mark[];
};
type Todo = {
  open: { item: number; stage: number } | null;
  conflicts: number[];
  changes: number[];
};
type Progress = { done: number; total: number };
type Page = {
  stage: number;
  rows: Row[];
  previous: number | null;
  next: number | null;
  progress: Progress;
};
type Lesson = Row & { stage: number; advice: string; inEnglish: boolean };
type Session = {
  campaign: string;
  title: string;
  rater: string;
  languages: Languages;
  forms: Form[];
  lessons: Lesson[];
  passed: number;
  adaptive?: boolean;
};

/** Changes of one `group` that follow each other closely are undone together. */
type Change = (patch: Partial<Answer>, group?: string) => void;

/** `intervals` has for each row its low end, its score and its high end. */
type Table = {
  title: string;
  columns: string[];
  rows: (string | Node)[][];
  rules: number[];
  numeric: boolean[];
  intervals?: ([number, number, number] | null)[];
};
type RaterProgress = Progress & { rater: string; hours_left: number; last_answer: string | null };
type Overview = Progress & {
  title: string;
  protocol: string;
  summary: string;
  raters: RaterProgress[];
  excluded: string[];
  revision: string;
};
