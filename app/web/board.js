// One picture with its title, which can be pointed at, moved and zoomed.

/** @import { Cells, Client, Point, Sheet, Subject } from "./protocol.js" */
/** @import { Viewport } from "./picture.js" */
/** @import { View } from "./view.js" */
import { button, fill, make, named } from "./dom.js";
import { penFor } from "./paints.js";
import { cellsRequest, Picture } from "./picture.js";
import { PATCH_SIDE } from "./protocol.js";

/** @typedef {{width: number, height: number}} Room In pixels. */
/** @typedef {{clientX: number, clientY: number}} Pointer */

const LARGEST_FITTED_CELL = 56;
const LARGEST_CELL = 96;
const ROOM_FOR_TICKS = 18;

export class Board {
  #canvas = named(make("canvas"), "Picture. Arrow keys select a cell, and + and - zoom.");
  #words = make("span");
  #note = make("span", "muted");
  #title = make(
    "figcaption",
    "",
    make("span", "grows", this.#words, this.#note),
    button("sign", "−", () => this.#zoomBy(0.5), "Zoom out"),
    button("sign", "+", () => this.#zoomBy(2), "Zoom in"),
  );
  element = make("figure", "board", this.#title, this.#canvas);

  #view;
  /** @type {{client: Client, subject: Subject, sheet: Sheet, room: Room} | undefined} */
  #shown;
  /** The cell in the middle, and a cell's height. Without it, the whole picture is in view.
   * @type {{x: number, y: number, size: number} | undefined} */
  #camera;
  /** @type {{cell: Point, target: string} | undefined} */
  #clicked;
  /** @type {Map<number, Pointer>} */
  #pointers = new Map();
  #travelled = 0;
  /** @type {Pointer | undefined} */
  #hovering;
  #isPaintDue = false;

  /** @param {View} view */
  constructor(view) {
    this.#view = view;
    const canvas = this.#canvas;
    canvas.tabIndex = 0;
    canvas.onpointerdown = (event) => {
      this.#travelled = this.#pointers.size > 0 ? Infinity : 0;
      this.#pointers.set(event.pointerId, event);
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => this.#pointers.has(event.pointerId) ? this.#drag(event) : this.#hover(event);
    canvas.onpointerup = (event) => {
      if (this.#pointers.delete(event.pointerId) && this.#travelled < 6) this.#click(this.#cellAt(event));
    };
    canvas.onpointercancel = (event) => this.#pointers.delete(event.pointerId);
    canvas.onpointerleave = () => this.#hover(undefined);
    canvas.ondblclick = (event) => this.#zoomBy(2, event);
    canvas.onwheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return; // The wheel alone scrolls the page.
      event.preventDefault();
      this.#zoomBy(2 ** Math.min(0.5, Math.max(-0.5, -event.deltaY / 100)), event);
    };
    canvas.onkeydown = (event) => this.#press(event);
  }

  /**
   * Fetches what the first look needs, and gives the function that shows it. Until then the old picture stays.
   * @param {Client} client @param {Subject} subject @param {Sheet} sheet @param {Room} room
   */
  async prepare(client, subject, sheet, room) {
    const picture = new Picture(subject, sheet, this.#viewportOf(sheet, room));
    await Promise.allSettled(picture.requests().map((request) => client.get(request)));
    return () => {
      this.#shown = { client, subject, sheet, room };
      this.#clicked = undefined;
      this.element.style.width = `${room.width}px`;
      const { title, subtitle, alert } = sheet;
      fill(this.#words, make("b", "", title), " ", make("span", "muted", subtitle), " ", make("b", "error", alert));
      this.paint();
    };
  }

  /** Brings a finding's cell into view, if the picture is zoomed. @param {string} target */
  reveal(target) {
    const spot = this.#shown?.sheet.spots.find((each) => each.target === target);
    if (spot && this.#camera) this.#camera = { ...this.#camera, x: spot.cell[0], y: spot.cell[1] };
    this.paint();
  }

  paint() {
    if (!this.#shown) return;
    const { client, subject, sheet, room } = this.#shown;
    const viewport = this.#viewportOf(sheet, room);
    const pen = penFor(this.#canvas, room.width, viewport.area.y + viewport.area.height + 8);
    const { selection, paints } = this.#view;
    const { isSharp, isNumbered } = new Picture(subject, sheet, viewport).paint(
      pen,
      paints,
      (request) => client.peek(request, this.#paintSoon),
      selection,
      this.#clicked?.target === selection.target ? this.#clicked.cell : undefined,
    );
    const lack = isSharp || client.isLive ? "" : "finer detail was left out here";
    this.#note.textContent = ` ${isNumbered ? sheet.numbersNote : lack}`;
    this.#canvas.classList.toggle("gl-zoomed", Boolean(this.#camera));
  }

  #paintSoon = () => {
    if (this.#isPaintDue) return;
    this.#isPaintDue = true;
    requestAnimationFrame(() => {
      this.#isPaintDue = false;
      this.paint();
    });
  };

  /** @param {Sheet} sheet @param {Room} room @returns {Viewport & {fitted: number}} */
  #viewportOf({ width, height, cellAspect, rowUnit }, room) {
    const x = 10 + 6.5 * String(height * rowUnit).length;
    const [widest, tallest] = [Math.max(room.width - x - 8, 50), room.height];
    const exact = Math.min(widest / (width * cellAspect), tallest / height, LARGEST_FITTED_CELL);
    const fitted = exact > 4 ? Math.floor(exact * devicePixelRatio) / devicePixelRatio : exact;
    if (this.#camera && this.#camera.size <= fitted * 1.01) this.#camera = undefined;
    const down = this.#camera?.size ?? fitted;
    const across = down * cellAspect;
    const area = { x, y: ROOM_FOR_TICKS, width: widest, height: Math.min(height * down, tallest) };
    const hidden = (/** @type {number} */ middle, /** @type {number} */ shown, /** @type {number} */ whole) =>
      Math.max(0, Math.min(middle - shown / 2, whole - shown));
    const left = x - hidden((this.#camera?.x ?? 0) * across, widest, width * across);
    const top = area.y - hidden((this.#camera?.y ?? 0) * down, area.height, height * down);
    return { area, left, top, across, down, fitted };
  }

  /** In cells, with fractions. Without a pointer, the middle of what is in view. @param {Pointer} [pointer] @returns {Point} */
  #placeOf(pointer) {
    if (!this.#shown) return [0, 0];
    const { sheet, room } = this.#shown;
    const { area, left, top, across, down } = this.#viewportOf(sheet, room);
    const frame = this.#canvas.getBoundingClientRect();
    const x = pointer ? pointer.clientX - frame.left : area.x + area.width / 2;
    const y = pointer ? pointer.clientY - frame.top : area.y + area.height / 2;
    return [(x - left) / across, (y - top) / down];
  }

  /** @param {Pointer} pointer @returns {Point} */
  #cellAt(pointer) {
    const [x, y] = this.#placeOf(pointer);
    return [Math.floor(x), Math.floor(y)];
  }

  /** About the pointer, or else the selected cell or a finding's. @param {number} factor @param {Pointer} [pointer] */
  #zoomBy(factor, pointer) {
    if (!this.#shown) return;
    const { sheet, room } = this.#shown;
    const before = this.#viewportOf(sheet, room).down;
    const size = Math.min(before * factor, LARGEST_CELL);
    const middle = this.#placeOf();
    const spot = sheet.spots.find((each) => each.target === this.#view.selection.target) ?? sheet.spots[0];
    const fixed = pointer
      ? this.#placeOf(pointer)
      : (this.#camera ? middle : this.#clicked?.cell ?? spot?.cell ?? [0, 0]);
    const [x, y] = [0, 1].map((axis) => fixed[axis] + (pointer ? (middle[axis] - fixed[axis]) * before / size : 0));
    this.#camera = { x, y, size };
    if (!pointer && factor > 1) this.#keepInView(this.#clicked?.cell ?? spot?.cell, before);
    this.paint();
  }

  /** Centres a cell that was in view before cells grew from this size. @param {Point | undefined} cell @param {number} size */
  #keepInView(cell, size) {
    if (!cell || !this.#camera) return;
    const { x, y } = this.#camera;
    const isNear = Math.abs(cell[0] - x) * size < this.#canvas.clientWidth &&
      Math.abs(cell[1] - y) * size < this.#canvas.clientHeight;
    if (isNear) this.#camera = { ...this.#camera, x: cell[0] + 0.5, y: cell[1] + 0.5 };
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    const before = this.#pointers.get(event.pointerId) ?? event;
    this.#pointers.set(event.pointerId, event);
    const apart = (/** @type {Pointer} */ a, /** @type {Pointer} */ b) =>
      Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    this.#travelled += apart(before, event);
    const other = [...this.#pointers.values()].find((each) => each !== event);
    if (other) {
      this.#zoomBy((apart(event, other) + 1) / (apart(before, other) + 1), other);
    } else if (this.#camera && this.#travelled >= 6) {
      const [middle, from, to] = [this.#placeOf(), this.#placeOf(before), this.#placeOf(event)];
      this.#camera = { ...this.#camera, x: middle[0] + from[0] - to[0], y: middle[1] + from[1] - to[1] };
      this.#hover(undefined);
      this.#paintSoon();
    }
  }

  /** @param {Point} cell */
  async #wordsAt([x, y]) {
    const shown = this.#shown;
    if (!shown || x < 0 || y < 0 || x >= shown.sheet.width || y >= shown.sheet.height) return { tip: "", target: "" };
    try {
      /** @type {Cells} */
      const patch = await shown.client.get(
        cellsRequest(shown.subject, Math.floor(x / PATCH_SIDE), Math.floor(y / PATCH_SIDE)),
      );
      const at = y % PATCH_SIDE * patch.width + x % PATCH_SIDE;
      return { tip: patch.tips[at], target: patch.targets[at] };
    } catch (error) {
      return { tip: /** @type {Error} */ (error).message, target: "" };
    }
  }

  /** @param {Pointer | undefined} pointer */
  async #hover(pointer) {
    this.#hovering = pointer;
    const tip = pointer ? (await this.#wordsAt(this.#cellAt(pointer))).tip : "";
    if (this.#hovering === pointer) this.#view.tip.show(tip, pointer);
  }

  /** @param {Point} cell */
  async #click(cell) {
    const { tip, target } = await this.#wordsAt(cell);
    this.#clicked = { cell, target };
    await this.#view.select(target, tip);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const move = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    const factor = { "+": 2, "=": 2, "-": 0.5 }[event.key];
    if (!this.#shown || event.ctrlKey || event.metaKey || !(move || factor)) return;
    event.preventDefault();
    event.stopPropagation();
    if (factor) this.#zoomBy(factor);
    if (!move) return;
    const { width, height } = this.#shown.sheet;
    const from = this.#clicked?.cell ?? [-move[0], -move[1]];
    const [x, y] = [width, height].map((length, axis) => Math.max(0, Math.min(from[axis] + move[axis], length - 1)));
    if (this.#camera) this.#camera = { ...this.#camera, x, y };
    this.#click([x, y]);
  }
}
