/** Talking to the server, with the token from the link. */

export class Failure extends Error {
  /** @param {string} message @param {number} status 0 if the server's own reply did not arrive. */
  constructor(message, status) {
    super(message);
    this.status = status;
  }

  /** Whether the same request may succeed later. */
  get isTemporary() {
    return this.status === 0 || this.status >= 500;
  }
}

const TIMEOUT = 20_000;

/**
 * GET, or POST if there is a body. A download comes as a blob, and any other reply as JSON.
 * @param {string} path
 * @param {unknown} [body]
 * @param {number} timeout In milliseconds.
 * @returns {Promise<any>}
 */
export async function ask(path, body, timeout = TIMEOUT) {
  const token = /\w*/.exec(location.hash.slice(1))?.[0];
  let response;
  let reply;
  try {
    response = await fetch(`api/${path}`, {
      method: body === undefined ? "GET" : "POST",
      headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(timeout),
    });
    const isFile = response.ok && path.startsWith("owner/downloads/");
    reply = await (isFile ? response.blob() : response.json());
  } catch {
    throw new Failure("There is no connection to the server.", 0);
  }
  if (response.ok) return reply;
  if (typeof reply?.error === "string") throw new Failure(reply.error, response.status);
  throw new Failure("The server cannot be reached.", 0);
}

/**
 * Wait before another try: longer after each failure, but not once the network is back.
 * @param {number} failures
 */
export function pause(failures) {
  return new Promise((resolve) => {
    setTimeout(resolve, Math.min(250 * 2 ** failures, 5000));
    addEventListener("online", resolve, { once: true });
  });
}
