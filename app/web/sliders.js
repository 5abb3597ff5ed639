// The sliders of a live view.

/** @import { Slider } from "./protocol.js" */
import { button, fill, make, named } from "./dom.js";

const REST_MILLISECONDS = 350;

export class Sliders {
  element = make("div", "sliders");
  /** Those that were moved. @type {Record<string, number>} */
  values = {};

  #moved;
  #rested;
  #isHeld = false;
  #rest = 0;

  /** @param {() => void} moved @param {() => void} rested Called once no slider is held or has just moved. */
  constructor(moved, rested) {
    this.#moved = moved;
    this.#rested = rested;
  }

  /** @param {Slider[]} sliders */
  show(sliders) {
    this.values = {};
    const reset = button("link", "Reset", () => {
      this.show(sliders);
      this.#moved();
    });
    reset.style.visibility = "hidden";
    fill(this.element, ...sliders.map((each) => this.#rowOf(each, reset)), sliders.length > 0 && reset);
  }

  /** @param {Slider} slider @param {HTMLElement} reset */
  #rowOf({ name, value, lowest, highest, step }, reset) {
    const [range, number] = [named(make("input", "grows"), name), named(make("input"), `${name}, exactly`)];
    Object.assign(range, { type: "range", min: lowest, max: highest, step, value });
    Object.assign(number, { type: "number", step: step === 1 ? 1 : "any", value });
    const set = (/** @type {number} */ wanted) => {
      if (!Number.isFinite(wanted)) return;
      range.value = number.value = String(wanted);
      if (wanted === (this.values[name] ?? value)) return;
      this.values[name] = wanted;
      reset.style.visibility = "";
      this.#moved();
      this.#waitForRest();
    };
    range.oninput = () => {
      // Where a pixel stands for several values, a drag picks the roundest, so that it can land on 256.
      const grain = 2 ** Math.ceil(Math.log2(Math.max(1, (highest - lowest) / range.clientWidth)));
      const round = Math.max(lowest, Math.round(range.valueAsNumber / grain) * grain);
      set(this.#isHeld && step === 1 ? round : range.valueAsNumber);
    };
    range.onpointerdown = () => this.#isHeld = true;
    range.onpointerup = range.onpointercancel = () => {
      this.#isHeld = false;
      this.#waitForRest();
    };
    number.onchange = () => set(step === 1 ? Math.round(number.valueAsNumber) : number.valueAsNumber);
    // JupyterLab cancels what these keys would do by themselves.
    range.onkeydown = (event) => {
      if (!event.key.startsWith("Arrow")) return;
      event.preventDefault();
      range.stepUp(["ArrowRight", "ArrowUp"].includes(event.key) ? 1 : -1);
      set(range.valueAsNumber);
    };
    number.onkeydown = ({ key }) => key !== "Enter" || number.dispatchEvent(new Event("change"));
    return make("div", "slider", make("code", "", name), range, number);
  }

  #waitForRest() {
    clearTimeout(this.#rest);
    if (!this.#isHeld) this.#rest = setTimeout(this.#rested, REST_MILLISECONDS);
  }
}
