// The connection to `awkwardly thunderbird host`. It is made when first needed, and again after it has ended.

const PROTOCOL = 2; // as in wire.py
const ADVICE = "Thunderbird cannot start Awkwardly; run `awkwardly thunderbird install` in a terminal";

let connection;
let lastNumber = 0;

function connect() {
  const port = messenger.runtime.connectNative("awkwardly");
  const waiting = new Map();
  let reason = ADVICE;
  port.onMessage.addListener((answer) => {
    reason = answer.number === 0 ? answer.error : "Awkwardly has stopped; Thunderbird's Error Console may say why";
    const asker = waiting.get(answer.number);
    if ("piece" in answer) return asker?.onPiece(answer.piece);
    waiting.delete(answer.number);
    if ("error" in answer) asker?.reject(new Error(answer.error));
    else asker?.resolve(answer.result);
  });
  port.onDisconnect.addListener(() => {
    connection = undefined;
    for (const { reject } of waiting.values()) reject(new Error(reason));
  });
  return { port, waiting };
}

/** Send a request, as wire.py defines it, and wait for its result. A draft's pieces come first, until `signal` stops it. */
export function ask(job, fields = {}, { onPiece, signal } = {}) {
  const { port, waiting } = (connection ??= connect());
  const number = ++lastNumber;
  return new Promise((resolve, reject) => {
    waiting.set(number, { resolve, reject, onPiece });
    port.postMessage({ ...fields, protocol: PROTOCOL, number, do: job });
    const stop = () => waiting.has(number) && ask("stop", { stops: number }).catch(() => {});
    if (signal?.aborted) stop();
    else signal?.addEventListener("abort", stop);
  });
}
