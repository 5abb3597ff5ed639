// Paints a Drawing of core/scenes/steps, whose lengths are in em.

/** @import { Changes, Drawing, Rect, Redrawing } from "./protocol.js" */
/** @import { View } from "./view.js" */
import { make } from "./dom.js";
import { css, fontOf, NO_SHADE, penFor, textOn } from "./paints.js";

const STRONG = 1;
const MUTED = 2;
/** @type {CanvasTextAlign[]} */
const SIDES = ["left", "center", "right"];

/** The drawing that these changes lead to. @param {Redrawing[]} redrawings @returns {Drawing} */
export function drawingAfter(redrawings) {
  /** @template Part @param {(each: Redrawing) => Changes<Part>} listOf */
  const partsOf = (listOf) => {
    /** @type {Part[]} */
    const parts = [];
    for (const { count, changed } of redrawings.map(listOf)) {
      parts.length = count;
      for (const [index, part] of changed) parts[index] = part;
    }
    return parts;
  };
  return {
    ...redrawings[redrawings.length - 1],
    boxes: partsOf((each) => each.boxes),
    labels: partsOf((each) => each.labels),
    arrows: partsOf((each) => each.arrows),
  };
}

export class DrawingView {
  #canvas = make("canvas");
  element = make("div", "scroller drawing", this.#canvas);

  #view;
  /** @type {Drawing | undefined} */
  #drawing;
  #em = 14;

  /** @param {View} view @param {(step: number) => void} goTo */
  constructor(view, goTo) {
    this.#view = view;
    this.#canvas.onpointermove = (event) => view.tip.show(this.#boxAt(event)?.[6] ?? "", event);
    this.#canvas.onpointerleave = () => view.tip.show("");
    this.#canvas.onclick = (event) => {
      const [, , , , , , tip, target, step] = this.#boxAt(event) ?? [];
      if (step !== undefined && step >= 0) goTo(step);
      else view.select(target ?? "", tip);
    };
  }

  /** @param {Drawing} drawing @param {number} em In pixels. */
  show(drawing, em) {
    this.#drawing = drawing;
    this.#em = em;
    this.paint();
    const { element } = this;
    const focus = drawing.focus * em - element.scrollTop;
    if (drawing.focus > 0 && (focus < 0 || focus > element.clientHeight - 2 * em)) {
      element.scrollTop += focus - element.clientHeight / 2;
    }
  }

  paint() {
    if (!this.#drawing) return;
    const { width, height, boxes, labels, arrows, arrowSize } = this.#drawing;
    const { paints, selection } = this.#view;
    const em = this.#em;
    const reach = labels.reduce((most, [[x, , length]]) => Math.max(most, x + length), width);
    const pen = penFor(
      this.#canvas,
      Math.floor(Math.max(width * em, Math.min(reach * em, this.element.clientWidth))),
      Math.ceil(height * em) + 2,
    );
    /** @param {Rect} rect @param {string} text @param {number} size @param {boolean} isBold @param {number} side */
    const write = ([x, y, across, down], text, size, isBold, side) => {
      pen.font = fontOf(size * em, isBold);
      pen.textAlign = SIDES[side];
      pen.fillText(text, (x + across * side / 2) * em, (y + down / 2) * em, across * em);
    };

    // Below the cells, so that an arrow that crosses a row hides no number.
    for (const [x1, y1, x2, y2, tone] of arrows) {
      const head = 0.45 * em * arrowSize;
      const angle = Math.atan2(y2 - y1, x2 - x1);
      pen.strokeStyle = pen.fillStyle = paints.tone(tone === STRONG ? "accent" : "text", tone === MUTED ? 0.2 : 0.8);
      pen.lineWidth = em * arrowSize * 0.08;
      pen.beginPath();
      pen.moveTo(x1 * em, y1 * em);
      pen.lineTo(x2 * em, y2 * em);
      for (const turn of [0.42, -0.42]) {
        pen.lineTo(x2 * em - head * Math.cos(angle + turn), y2 * em - head * Math.sin(angle + turn));
      }
      pen.lineTo(x2 * em, y2 * em);
      pen.stroke();
    }
    const selected = new Path2D();
    for (const [rect, text, size, tone, shade, mark, , target] of boxes) {
      if (shade === NO_SHADE) continue;
      const [x, y] = [Math.round(rect[0] * em), Math.round(rect[1] * em)];
      const [across, down] = [Math.round((rect[0] + rect[2]) * em) - x, Math.round((rect[1] + rect[3]) * em) - y]
        .map((length) => length > 4 ? length - 1 : Math.max(length, 1));
      for (const style of [css(paints.shades[shade]), ...mark ? [paints.pattern(mark)] : []]) {
        pen.fillStyle = style;
        pen.fillRect(x, y, across, down);
      }
      if (target && target === selection.target) selected.rect(x, y, across, down);
      pen.fillStyle = tone === MUTED ? paints.tone("muted") : textOn(paints.shades[shade]);
      if (text) write(rect, text, size, tone === STRONG, 1);
    }
    for (const [rect, text, size, tone, side] of labels) {
      pen.fillStyle = paints.tone(tone === MUTED ? "muted" : "text");
      write(rect, text, size, tone === STRONG, side);
    }
    pen.strokeStyle = paints.tone("accent");
    pen.lineWidth = 2.5;
    pen.stroke(selected);
  }

  /** @param {MouseEvent} event */
  #boxAt({ offsetX, offsetY }) {
    const [x, y] = [offsetX / this.#em, offsetY / this.#em];
    return this.#drawing?.boxes.filter(([[left, top, width, height]]) =>
      x >= left && x < left + width && y >= top && y < top + height
    ).pop();
  }
}
