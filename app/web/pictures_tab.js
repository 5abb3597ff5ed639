// The tabs Elements and Tiling: pictures, their legend, and the choice of what they show.

/** @import { Choices, LegendSection, Sheet, Subject } from "./protocol.js" */
/** @import { View } from "./view.js" */
import { Board } from "./board.js";
import { chooser, failure, fill, make, toggle } from "./dom.js";

const MOST_SLICES_LISTED = 256;

/**
 * In as many columns as gives the largest pictures.
 * @param {Sheet[]} sheets @param {number} width @param {number} height
 */
function roomForEach(sheets, width, height) {
  const rooms = sheets.slice(0, Math.max(1, Math.floor(width / 230))).map((_, more) => ({
    width: Math.floor(width / (more + 1)) - 1,
    height: Math.max((height + 50) / Math.ceil(sheets.length / (more + 1)) - 50, 130),
  }));
  const scaleIn = (/** @type {typeof rooms[0]} */ room) =>
    Math.min(...sheets.map((each) => Math.min(room.width / (each.width * each.cellAspect), room.height / each.height)));
  return rooms.reduce((best, room) => scaleIn(room) > scaleIn(best) ? room : best);
}

/** Leaves out each section that another says in full. @param {LegendSection[]} sections */
function withoutRepeats(sections) {
  const head = (/** @type {LegendSection} */ section) => JSON.stringify({ ...section, entries: [] });
  const says = (/** @type {LegendSection} */ whole, /** @type {LegendSection} */ part) =>
    head(whole) === head(part) &&
    part.entries.every(({ text, shade, mark }) =>
      whole.entries.some((each) =>
        each.shade === shade && each.mark === mark && `${each.text}, `.startsWith(`${text}, `)
      )
    );
  return sections.filter((part, nth) =>
    !sections.some((whole, other) => says(whole, part) && (other < nth || !says(part, whole)))
  );
}

export class PicturesTab {
  #tools = make("div", "tools");
  #heading = make("div");
  #pictures = make("div", "boards");
  #legend = make("div", "legend");
  element = make("div", "", this.#tools, this.#heading, this.#pictures, this.#legend);

  #view;
  #isTiling;
  /** By buffer, so that each keeps its zoom. @type {Map<string, Board>} */
  #boards = new Map();

  /** @param {View} view @param {boolean} isTiling */
  constructor(view, isTiling) {
    this.#view = view;
    this.#isTiling = isTiling;
  }

  /** Gives the function that shows it. */
  async prepare() {
    const view = this.#view;
    const buffers = this.#isTiling ? [""] : view.choice.buffers;
    if (buffers.length === 0) throw new Error("This launch has no array to show.");
    try {
      return await this.#prepareBoards(buffers);
    } catch (error) {
      // The tools stay, to choose something else with.
      return () => {
        this.#showTools(buffers[0], false, 1);
        for (const part of [this.#pictures, this.#legend]) fill(part);
        fill(this.#heading, failure(error));
      };
    }
  }

  /** @param {string[]} buffers */
  async #prepareBoards(buffers) {
    const view = this.#view;
    const { client } = view;
    const subjects = buffers.map((buffer) => this.#subjectOf(buffer));
    /** @type {Sheet[]} */
    const sheets = await Promise.all(subjects.map((subject) => client.get({ ...subject, op: "sheet" })));
    const room = roomForEach(sheets, view.stageWidth(), view.stageHeight());
    const parts = await Promise.all(subjects.map(async (subject, nth) => {
      const board = this.#boards.get(subject.buffer) ?? new Board(view);
      this.#boards.set(subject.buffer, board);
      return { board, show: await board.prepare(client, subject, sheets[nth], room) };
    }));
    return () => {
      const sections = withoutRepeats(sheets.flatMap(({ legend }) => legend));
      this.#showTools(
        buffers[0],
        sheets.some((each) => each.hasTwoSides),
        Math.max(...sheets.map((each) => each.depth)),
      );
      fill(
        this.#legend,
        ...sections.flatMap((section) => view.paints.legend(section)),
      );
      fill(this.#heading, ...sheets[0].heading.map((line) => make("p", "", line)));
      fill(this.#pictures, ...parts.map(({ board }) => board.element));
      for (const { show } of parts) show();
    };
  }

  showSelection(reveals = false) {
    for (const board of this.#boards.values()) {
      if (!board.element.isConnected) continue;
      if (reveals) board.reveal(this.#view.selection.target);
      else board.paint();
    }
  }

  /** @param {string} buffer @param {Partial<Subject>} [changes] @returns {Subject} */
  #subjectOf(buffer, changes) {
    const view = this.#view;
    const { launch, colouring, tilingColouring, readers, row, slice } = view.choice;
    const subject = this.#isTiling
      ? { launch, buffer, block: 0, colouring: tilingColouring, readers: false, row: 0, slice, ...changes }
      : { launch, buffer, block: view.blockFor(buffer), colouring, readers, row, slice, ...changes };
    // A page has a picture for readers only where that differs.
    const isHeld = changes || view.client.holds({ ...subject, op: "sheet" });
    return isHeld || this.#isTiling ? subject : { ...subject, readers: view.overview.start.readers };
  }

  /** @param {string} buffer @param {boolean} hasTwoSides @param {number} depth */
  #showTools(buffer, hasTwoSides, depth) {
    const view = this.#view;
    const { choice, overview, launch } = view;
    /** @param {Choices} choices @param {keyof Subject} field */
    const held = (choices, field, of = buffer) =>
      choices.filter(([value]) => {
        const readers = !this.#isTiling && overview.start.readers;
        return view.client.holds({ ...this.#subjectOf(of, { readers, [field]: value }), op: "sheet" });
      });
    const flip = (/** @type {string} */ name) => {
      const buffers = launch.buffers.map((each) => each.name).filter((each) =>
        choice.buffers.includes(each) !== (each === name)
      );
      if (buffers.length > 0) view.change({ buffers });
    };
    const shared = launch.buffers.find(({ name, isShared }) => isShared && choice.buffers.includes(name));
    /** @type {Choices} */
    const slices = Array.from(
      { length: depth > 1 ? Math.min(depth, MOST_SLICES_LISTED) : 0 },
      (_, z) => [z, `z = ${z}`],
    );
    const ofElements = this.#isTiling ? [] : [
      make(
        "span",
        "field",
        "Arrays",
        ...launch.buffers.map(({ name }) => toggle("chip", name, choice.buffers.includes(name), () => flip(name))),
      ),
      chooser(
        "Colour by",
        held(overview.elementColourings, "colouring"),
        choice.colouring,
        (colouring) => view.change({ colouring }),
      ),
      hasTwoSides && toggle("chip", "Readers", choice.readers, () => view.change({ readers: !choice.readers })),
      shared &&
      chooser("Shared in", held(launch.blocks, "block", shared.name), choice.block, (block) => view.change({ block })),
    ];
    fill(
      this.#tools,
      ...ofElements,
      this.#isTiling &&
        chooser(
          "Colour by",
          held(overview.tilingColourings, "colouring"),
          choice.tilingColouring,
          (tilingColouring) => view.change({ tilingColouring }),
        ),
      chooser(
        "Slice",
        held([[-1, "all that fit"], ...slices], "slice"),
        choice.slice,
        (slice) => view.change({ slice }),
      ),
    );
  }
}
