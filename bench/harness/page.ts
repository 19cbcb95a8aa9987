// A page under WebDriver, in WebKit or in Chromium.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import * as probes from "./probes.ts";
import { family, start, until } from "./processes.ts";

const FIND = readFileSync(new URL("../../tests/support/find.js", import.meta.url), "utf8");
const PRELUDE = [FIND, ...Object.values(probes)].join("\n");
const LONGEST_WAIT = 120_000;
const { named } = probes;

export class Page {
  /** How long a script may take, after which `run` rejects with a `TimeoutError`. */
  longestWait = LONGEST_WAIT;
  #session: string;
  #driver: number;

  private constructor(session: string, driver: number) {
    this.#session = session;
    this.#driver = driver;
  }

  static inWebKit(binary: string, env: NodeJS.ProcessEnv): Promise<Page> {
    const options = { "webkitgtk:browserOptions": { binary, args: [] } };
    const automated = { ...env, TAURI_WEBVIEW_AUTOMATION: "true" };
    return Page.open(["WebKitWebDriver", "--host=127.0.0.1"], options, automated);
  }

  static inChromium(env: NodeJS.ProcessEnv): Promise<Page> {
    const args = [
      "--window-size=1280,900",
      "--disable-gpu",
      "--disable-component-update",
      // The Inspector's page would fetch its fonts from the internet.
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    ];
    return Page.open(["chromedriver"], { "goog:chromeOptions": { args } }, env);
  }

  private static async open(driver: [string, ...string[]], wanted: object, env: NodeJS.ProcessEnv) {
    const port = await freePort();
    const { pid } = start([...driver, `--port=${port}`], { ...env, TMPDIR: env.HOME });
    const address = `http://127.0.0.1:${port}`;
    await until(driver[0], () => fetch(`${address}/status`));
    const capabilities = { alwaysMatch: { ...wanted, timeouts: { script: 2 * LONGEST_WAIT } } };
    const opened = await post<{ sessionId: string }>(`${address}/session`, { capabilities });
    return new Page(`${address}/session/${opened.sessionId}`, pid);
  }

  /** The browser's or the app's, without the driver. */
  processes(): number[] {
    return family(this.#driver).slice(1);
  }

  /** Runs a function in the page. Besides its arguments, it can use only `probes.ts`. */
  run<A extends unknown[], T>(work: (...args: A) => T, ...args: A): Promise<Awaited<T>> {
    const script = `${PRELUDE}\nreturn (${work})(...arguments);`;
    return post(`${this.#session}/execute/sync`, { script, args }, this.longestWait);
  }

  click(selector: string, name: string): Promise<void> {
    return this.run(async (...which) => (await named(...which)).click(), selector, name);
  }

  visit(url: string): Promise<void> {
    return post(`${this.#session}/url`, { url });
  }
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

async function post<T>(url: string, body: object, longestWait = LONGEST_WAIT): Promise<T> {
  const signal = AbortSignal.timeout(longestWait);
  const response = await fetch(url, { method: "POST", body: JSON.stringify(body), signal });
  const { value } = await response.json();
  if (!response.ok) throw new Error(`WebDriver: ${value.error}: ${value.message}`);
  return value;
}
