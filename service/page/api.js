// Calls the public API. Every failure is an Error whose message a person can act on.

import { askForKey, currentKey } from "./key.js";

const RECONNECT_MILLISECONDS = 1000;
const LARGEST_SHOWN_BYTES = 150e6;
const LONG_INTEGER = /[[,:]-?\d{16,}[,\]}]/;

const failure = (message, status) => Object.assign(new Error(message), { status });

export const jobPath = (id, rest = "") => `v1/jobs/${encodeURIComponent(id)}${rest}`;

export async function request(path, options = {}) {
  const key = currentKey();
  const headers = key ? { Authorization: `Bearer ${key}` } : {};
  const response = await fetch(path, { ...options, headers }).catch(() => {
    options.signal?.throwIfAborted();
    throw failure("The server did not answer. Check that it is running, and try again.", 503);
  });
  if (response.ok) return response;
  if (response.status === 401) {
    if (key !== currentKey() || (await askForKey(Boolean(key)))) return request(path, options);
    throw failure("This server needs a key. Press “API key” at the top to give one.", 401);
  }
  const { detail } = await response.json().catch(() => ({}));
  throw failure(detail ?? `The server answered ${response.status}. Try again.`, response.status);
}

export const get = async (path, signal) => (await request(path, { signal })).json();

export const post = async (path, body, signal) =>
  (await request(path, { method: "POST", body, signal })).json();

/** A job's JSON result. An ID too long for a JavaScript number stays exact, as text. */
export async function resultOf(job, signal) {
  let text = "";
  for await (const chunk of chunks(await request(jobPath(job.id, "/result"), { signal }))) {
    text += chunk;
    if (text.length > LARGEST_SHOWN_BYTES) {
      throw new Error("The result is too large to list here. Download it as Parquet or CSV.");
    }
  }
  return LONG_INTEGER.test(text) ? JSON.parse(text, keepDigits) : JSON.parse(text);
}

function keepDigits(_key, value, { source } = {}) {
  return /^-?\d+$/.test(source) && !Number.isSafeInteger(value) ? source : value;
}

/** Resolves when the job has ended, through any outage. EventSource could not send the key. */
export async function follow(id, onProgress, signal) {
  for (;;) {
    try {
      for await (const job of events(await request(jobPath(id, "/events"), { signal }))) {
        if (job.finished_at) return;
        onProgress(job);
      }
    } catch (error) {
      signal.throwIfAborted();
      if (error.status < 429) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, RECONNECT_MILLISECONDS));
  }
}

async function* events(response) {
  let unread = "";
  for await (const chunk of chunks(response)) {
    const lines = (unread + chunk).split("\n");
    unread = lines.pop();
    yield* lines
      .filter((line) => line.startsWith("data:"))
      .map((line) => JSON.parse(line.slice(5)));
  }
}

async function* chunks(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  try {
    for (let chunk; !(chunk = await reader.read()).done;) yield chunk.value;
  } finally {
    reader.cancel().catch(() => {});
  }
}
