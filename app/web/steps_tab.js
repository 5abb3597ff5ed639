// The tab Steps: one block, line by line, forwards and back.

/** @import { Choices, Reel, Trace } from "./protocol.js" */
/** @import { View } from "./view.js" */
import { button, chooser, failure, fill, make, named } from "./dom.js";
import { drawingAfter, DrawingView } from "./drawing.js";
import { MOMENTS_IN_REEL } from "./protocol.js";

/** @type {Choices} */
const STEP_PICTURES = [["memory", "Memory"], ["phases", "Phases"], ["lanes", "Lanes"]];
const NARROWEST_WIDE = 600;

export class StepsTab {
  #tools = make("div", "tools");
  #range = named(make("input", "grows"), "Step");
  #count = make("span", "count");
  #caption = make("div", "caption");
  #view;
  #picture;
  #variables;
  #steps = 0;

  /** @param {View} view */
  constructor(view) {
    this.#view = view;
    const goTo = (/** @type {number} */ step) => view.change({ step: Math.max(0, Math.min(step, this.#steps)) });
    this.#picture = new DrawingView(view, goTo);
    this.#variables = new DrawingView(view, goTo);
    this.#range.type = "range";
    this.#range.oninput = () => goTo(this.#range.valueAsNumber);
    const bar = make(
      "div",
      "tools bar",
      button("", "‹ Back", () => goTo(view.choice.step - 1)),
      button("primary", "Step ›", () => goTo(view.choice.step + 1)),
      this.#range,
      this.#count,
    );
    this.element = make("div", "", this.#tools, bar, this.#caption, this.#picture.element, this.#variables.element);
    bar.onkeydown = (event) => {
      const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (move && event.target !== this.#range) goTo(view.choice.step + move);
    };
  }

  async prepare() {
    const view = this.#view;
    const { client, choice: { launch, block, picture } } = view;
    /** @type {Trace} */
    const trace = await client.get({ op: "trace", launch, block });
    const step = Math.min(view.choice.step, trace.steps);
    const request = {
      op: "reel",
      launch,
      block,
      picture,
      isWide: view.stageWidth() >= NARROWEST_WIDE,
      reel: Math.floor(step / MOMENTS_IN_REEL),
    };
    /** @type {Reel | Error} */
    const reel = await client.get(request).catch((error) => error);
    return () => {
      this.#steps = trace.steps;
      view.choice.step = step;
      this.#range.max = String(trace.steps);
      this.#range.value = String(step);
      this.#count.textContent = `${step} of ${trace.steps}`;
      /** It goes round to the first. @param {string} name @param {number[]} stops */
      const jump = (name, stops) =>
        stops.length > 0 &&
        button("", name, () => view.change({ step: stops.find((each) => each > step) ?? stops[0] }));
      const blocks = view.launch.blocks.filter(([each]) => client.holds({ op: "trace", launch, block: each }));
      const pictures = STEP_PICTURES.filter(([each]) =>
        each === picture || client.holds({ ...request, picture: each })
      );
      fill(
        this.#tools,
        chooser("Follow", blocks, block, (chosen) => view.change({ block: chosen, step: 0 })),
        chooser("Picture", pictures, picture, (chosen) => view.change({ picture: chosen })),
        jump("Next barrier", trace.barriers),
        jump("Next finding", trace.findings),
      );
      this.#picture.element.hidden = this.#variables.element.hidden = reel instanceof Error;
      if (reel instanceof Error) {
        fill(this.#caption, failure(reel));
        view.report.showStands([]);
      } else {
        this.#showMoment(reel, step % MOMENTS_IN_REEL);
      }
    };
  }

  showSelection() {
    this.#picture.paint();
    this.#variables.paint();
  }

  /** @param {Reel} reel @param {number} nth */
  #showMoment({ width, moments }, nth) {
    const { report } = this.#view;
    const { caption, stands } = moments[nth];
    const em = Math.min((this.#view.stageWidth() - 18) / width, 20);
    const current = stands.find((each) => each.isCurrent);
    fill(
      this.#caption,
      make("p", "", caption),
      make("code", "", current ? report.textOf(current.line).trim() : "\u00a0"),
    );
    report.showStands(stands);
    const sofar = moments.slice(0, nth + 1);
    this.#picture.show(drawingAfter(sofar.map((each) => each.picture)), em);
    this.#variables.show(drawingAfter(sofar.map((each) => each.variables)), em);
  }
}
