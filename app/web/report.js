// The verdict, the findings, and the source with the findings on their lines.

/** @import { Finding, Overview, Stand } from "./protocol.js" */
import { button, chooser, fill, make, reveal } from "./dom.js";

/** @type {Record<string, string>} */
const SIGNS = { error: "✕", warning: "▲", note: "●", success: "✓" };

export class Report {
  header = make("header");
  findings = make("section", "findings");
  #name = make("div", "file");
  #code = make("div", "code scroller");
  source = make("section", "source", this.#name, this.#code);
  asides = make("section", "asides");

  #choose;
  /** @type {Overview | undefined} */
  #overview;
  #shown = -1;
  #ofLaunch = 0;
  /** @type {HTMLElement[]} */
  #lines = [];
  /** Takes back what was last marked. @type {(() => void)[]} */
  #undo = [];

  /** @param {(finding: Finding) => void} choose */
  constructor(choose) {
    this.#choose = choose;
  }

  /** @param {Overview} overview @param {number} launch */
  show(overview, launch) {
    const isFirst = !this.#overview;
    const { name, verdict, tone, refusal, findings, output, notes, leftOut } = overview;
    if (overview !== this.#overview) {
      this.#overview = overview;
      this.#shown = -1;
      fill(this.header, make("b", "name", name), make("span", `verdict ${tone}`, `${SIGNS[tone]} ${verdict}`));
      fill(this.findings, refusal && make("pre", "error", refusal), ...findings.map((each) => this.#cardOf(each)));
      fill(
        this.asides,
        output && make("details", "", make("summary", "", "Output"), make("pre", "scroller", output)),
        ...[...notes, leftOut].map((note) => note && make("p", "aside muted", note)),
      );
    }
    this.#ofLaunch = overview.launches[launch]?.source ?? 0;
    this.#showSource(this.#ofLaunch);
    const first = findings.find((each) => each.source === this.#shown && each.line > 0);
    if (isFirst && first && this.#lines[first.line - 1]) reveal(this.#code, this.#lines[first.line - 1]);
  }

  /** Of the launch's source. @param {number} line */
  textOf(line) {
    return this.#overview?.sources[this.#ofLaunch].lines[line - 1]?.map(([text]) => text).join("") ?? "";
  }

  /** @param {number[]} lines */
  light(lines, source = this.#ofLaunch) {
    this.showStands(lines.map((line) => ({ line, label: "", isCurrent: true })), source);
  }

  /** @param {Stand[]} stands */
  showStands(stands, source = this.#ofLaunch) {
    for (const undo of this.#undo.splice(0)) undo();
    this.#showSource(source);
    for (const { line, label, isCurrent } of stands) {
      const row = this.#lines[line - 1];
      if (!row) continue;
      const badge = make("span", "stand", label);
      row.firstChild?.after(badge);
      row.classList.toggle("gl-selected", isCurrent);
      this.#undo.push(() => badge.remove(), () => row.classList.remove("gl-selected"));
    }
    const current = this.#lines[(stands.find((each) => each.isCurrent)?.line ?? 0) - 1];
    if (current) reveal(this.#code, current);
  }

  /** @param {Finding} finding */
  #cardOf(finding) {
    const { severity, kind, message, hint, line, source } = finding;
    const { findings = [], sources = [] } = this.#overview ?? {};
    const file = source > 0 ? ` of ${sources[source].name}` : "";
    const title = `${SIGNS[severity]} ${kind}${line > 0 ? `, line ${line}${file}` : ""}`;
    const card = make(
      "div",
      `finding ${severity}`,
      button("link", title, () => {}),
      make("p", "", message),
      hint && findings.find((each) => each.hint === hint) === finding && make("p", "", make("b", "", "Hint: "), hint),
    );
    card.onclick = () => this.#choose(finding);
    return card;
  }

  /** @param {number} index */
  #showSource(index) {
    if (!this.#overview || index === this.#shown) return;
    this.#shown = index;
    const { sources, findings } = this.#overview;
    const { lines, isCut } = sources[index];
    fill(
      this.#name,
      chooser("File", sources.map(({ name }, nth) => [nth, name]), index, (nth) => this.showStands([], nth)),
    );
    this.#lines = lines.map((parts, nth) => {
      const here = findings.filter((each) => each.source === index && each.line === nth + 1);
      const worst = ["error", "warning", "note"].find((severity) => here.some((each) => each.severity === severity));
      const kinds = new Map(here.map((each) => [each.kind, each]));
      return make(
        "div",
        `line ${worst ?? ""}`,
        make("span", "number", String(nth + 1)),
        make(
          "span",
          "grows",
          ...parts.map(([text, syntax]) => syntax === 0 ? text : make("span", `syntax${syntax}`, text)),
          ...[...kinds.values()].map((each) => button(`flag ${each.severity}`, each.kind, () => this.#choose(each))),
        ),
      );
    });
    const scrolled = this.#code.scrollTop;
    this.#code.replaceChildren();
    for (const line of this.#lines) this.#code.append(line);
    if (isCut) this.#code.append(make("p", "muted", "The rest of this long file is left out."));
    this.#code.scrollTop = scrolled;
  }
}
