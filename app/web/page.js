// The page to share: the view over the answers that the page holds.

/** @import { Ask } from "./protocol.js" */
import { bytesOf, keyOf } from "./protocol.js";
import { mount } from "./view.js";

export async function showPage() {
  const packed = new Blob([bytesOf(document.getElementById("answers")?.textContent ?? "")]);
  const text = await new Response(packed.stream().pipeThrough(new DecompressionStream("deflate"))).text();
  /** @type {Map<string, string>} */
  const answers = new Map();
  for (const line of text.split("\n").filter(Boolean)) {
    const tab = line.indexOf("\t");
    answers.set(keyOf(JSON.parse(line.slice(0, tab))), line.slice(tab + 1));
  }
  /** @type {Ask} */
  const ask = (request) => {
    const answer = answers.get(keyOf(request));
    return Promise.resolve(
      answer ? JSON.parse(answer) : { error: "The page leaves out more about this, to stay small." },
    );
  };
  ask.holds = (request) => answers.has(keyOf(request));
  document.title = `${(await ask({ op: "overview" })).name} – gridlens`;
  mount(/** @type {HTMLElement} */ (document.querySelector("main")), ask, 0);
}
