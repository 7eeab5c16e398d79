// Requests to the workbench's own server.
export class Stopped extends Error {
  constructor() { super("the workbench is no longer running."); }
}

export async function ask(action, request = {}) {
  const response = await fetch(action, { method: "POST", body: JSON.stringify(request) }).catch(() => null);
  // One that was started again on the same port has another token.
  if (!response || response.status === 403) throw new Stopped();
  const reply = await response.json().catch(() => ({ refusal: "the workbench met an error." }));
  if (reply.refusal) throw new Error(reply.refusal);
  return reply;
}
