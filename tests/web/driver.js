// Runs Playwright for tests/support/browser.py: a call on each line of input, an answer on each
// line of output. The argument is the browser's path.
const readline = require("readline");
const { chromium } = require("playwright-core");

const TIMEOUT_MS = 60000;

function makeDriver(context) {
  const faults = [];

  async function visit(url, viewport, colorScheme) {
    const page = await context.newPage();
    const own = url.startsWith("file:") ? url : `${new URL(url).origin}/`;

    page.on("console", (line) => line.type() === "error" && faults.push(line.text()));
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("dialog", (dialog) => {
      faults.push(`a dialog: ${dialog.message()}`);
      dialog.dismiss();
    });
    await page.route((asked) => !asked.href.startsWith(own), (route) => {
      faults.push(`an outside request: ${route.request().url()}`);
      route.abort();
    });
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme });
    await page.goto(url);
    return page;
  }

  async function closePages() {
    await Promise.all(context.pages().map((page) => page.close()));
    return faults.splice(0);
  }

  return { visit, closePages };
}

/** Data is copied, and anything else stays here under a number. */
async function answer(handles, { handle, path, args }) {
  try {
    const owner = path.slice(0, -1).reduce((object, name) => object[name], handles[handle]);
    const value = await owner[path[path.length - 1]](...args);
    const isData = Object(value) !== value || [Array, Object].includes(value.constructor);

    return isData ? { value } : { handle: handles.push(value) - 1 };
  } catch (error) {
    return { error: String(error) };
  }
}

async function main() {
  const browser = await chromium.launch({
    executablePath: process.argv[2],
    args: ["--disable-gpu", "--disable-quic"],
  });
  const context = await browser.newContext({ reducedMotion: "reduce" });
  const handles = [makeDriver(context)];

  context.setDefaultTimeout(TIMEOUT_MS);
  for await (const line of readline.createInterface({ input: process.stdin })) {
    console.log(JSON.stringify(await answer(handles, JSON.parse(line))));
  }
  await browser.close();
}

main();
