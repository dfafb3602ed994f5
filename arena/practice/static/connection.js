// Send requests to the server. Each is safe to send again.
"use strict";

const NOT_READY = 202;
const RETRY_MS = 300;

/** Return the server's reply, or throw an error whose message says what to do. */
async function send(request) {
  const headers = { "Content-Type": "application/json", Accept: "application/json", "X-CSRFToken": config.formToken };
  while (true) {
    const response = await fetch("api", { method: "POST", headers, body: JSON.stringify(request) }).catch(() => null);
    const reply = await response?.json().catch(() => null);
    if (!reply) throw new Error(config.ifUnreachable);
    if (!response.ok) throw new Error(reply.error);
    if (response.status !== NOT_READY) return reply;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

/** Return the server's reply. After a failure, the tray says why, and the player can try again. */
async function sendUntilAnswered(request) {
  while (true) {
    try {
      return await send(request);
    } catch (error) {
      await askPlayer("error", error.message, "Try again");
    }
  }
}
