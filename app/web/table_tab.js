// The tab Table: a row for each element or thread, a page at a time.

/** @import { Choices, Rows } from "./protocol.js" */
/** @import { View } from "./view.js" */
import { button, chooser, failure, fill, make, named } from "./dom.js";
import { ROWS_ON_PAGE } from "./protocol.js";

export class TableTab {
  #tools = make("div", "tools");
  #filter = named(make("input", "filter"), "Filter");
  #rows = make("div", "scroller");
  #note = make("p", "muted");
  element = make("div", "", this.#tools, this.#rows, this.#note);

  #view;
  /** Empty for the threads. @type {string | undefined} */
  #buffer;
  #order = { sort: -1, descending: false };
  #page = 0;
  #count = 0;
  #listed = "";
  /** @type {[string, HTMLElement][]} */
  #targets = [];

  /** @param {View} view */
  constructor(view) {
    this.#view = view;
    this.#filter.placeholder = "Filter: blockIdx.x = 3, value > 0";
    this.#filter.onchange = () => view.refresh();
  }

  async prepare() {
    const view = this.#view;
    /** @type {Choices} */
    const choices = view.launch.buffers.map(({ name }) => [name, `elements of ${name}`]);
    if (view.launch.hasTiling) choices.push(["", "threads"]);
    const buffer = choices.some(([name]) => name === this.#buffer) ? this.#buffer ?? "" : view.choice.buffers[0] ?? "";
    const listing = {
      op: "rows",
      launch: view.choice.launch,
      buffer,
      block: view.blockFor(buffer),
      filter: this.#filter.value,
      ...this.#order,
    };
    if (JSON.stringify(listing) !== this.#listed) this.#page = 0;
    this.#listed = JSON.stringify(listing);
    /** @type {Rows | Error} */
    const answer = await view.client.get({ ...listing, page: this.#page }).catch((error) => error);
    return () => {
      if (!(answer instanceof Error)) this.#count = answer.count;
      const last = Math.max(0, Math.ceil(this.#count / ROWS_ON_PAGE) - 1);
      const turn = (/** @type {string} */ sign, /** @type {string} */ name, /** @type {number} */ page) =>
        button("sign", sign, () => {
          this.#page = Math.max(0, Math.min(page, last));
          view.refresh();
        }, name);
      const first = this.#page * ROWS_ON_PAGE;
      const range = [Math.min(first + 1, this.#count), Math.min(first + ROWS_ON_PAGE, this.#count), this.#count];
      const [from, to, count] = range.map((each) => each.toLocaleString("en"));
      fill(
        this.#tools,
        chooser("List", choices, buffer, (name) => {
          this.#buffer = name;
          this.#order = { sort: -1, descending: false };
          view.refresh();
        }),
        view.client.isLive && this.#filter,
        make(
          "span",
          "field",
          turn("«", "First page", 0),
          turn("‹", "Previous page", this.#page - 1),
          `${from}–${to} of ${count}`,
          turn("›", "Next page", this.#page + 1),
          turn("»", "Last page", last),
        ),
      );
      fill(this.#rows, answer instanceof Error ? failure(answer) : this.#tableOf(answer));
      this.#note.textContent = answer instanceof Error ? "" : answer.note;
      this.showSelection();
    };
  }

  showSelection() {
    for (const [target, row] of this.#targets) {
      row.classList.toggle("gl-selected", target !== "" && target === this.#view.selection.target);
    }
  }

  /** @param {Rows} answer */
  #tableOf({ columns, rows }) {
    const view = this.#view;
    const { sort, descending } = this.#order;
    const heads = columns.map(({ name, meaning, isText }, column) => {
      const sortBy = () => {
        this.#order = { sort: column === sort && descending ? -1 : column, descending: column === sort && !descending };
        view.refresh();
      };
      const arrow = column === sort ? (descending ? " ↓" : " ↑") : "";
      const head = make("th", isText ? "text" : "", view.client.isLive ? button("link", name, sortBy) : name, arrow);
      head.title = meaning;
      return head;
    });
    this.#targets = rows.map(({ cells, target, isFaulty }) => {
      const row = make(
        "tr",
        isFaulty ? "error" : "",
        ...cells.map((text, at) => make("td", columns[at].isText ? "text" : "", text)),
      );
      row.onclick = () => view.select(target);
      return [target, row];
    });
    return make(
      "table",
      "",
      make("thead", "", make("tr", "", ...heads)),
      make("tbody", "", ...this.#targets.map(([, row]) => row)),
    );
  }
}
