// usage: node open-page.js BROWSER FILE ROUNDS
// Prints a line of JSON for each round: the milliseconds until a report has answered each step.
const { pathToFileURL } = require("url");
const { chromium } = require("playwright-core");

/** It runs in the page, from before the page's own script. */
async function timeSteps() {
  const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const find = (selector) => document.querySelector(`#flame ${selector}`);

  async function time(action) {
    const start = performance.now();

    action();
    await frame();
    return performance.now() - start;
  }

  while (!find("canvas[height]")) await frame();
  return {
    open: performance.now(),
    search: await time(() => {
      find("input").value = "a";
      find("input").dispatchEvent(new Event("input"));
    }),
    invert: await time(() => find("[aria-label=Direction] :last-child").click()),
  };
}

async function main(executablePath, file, rounds) {
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });

  for (let round = 0; round < Number(rounds); round++) {
    const page = await browser.newPage();

    await page.addInitScript(`window.steps = (${timeSteps})();`);
    await page.goto(pathToFileURL(file).href);
    console.log(JSON.stringify(await page.evaluate("steps")));
    await page.close();
  }
  await browser.close();
}

main(...process.argv.slice(2));
