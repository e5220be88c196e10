import { appendFileSync } from "node:fs";

// new Anthropic({ fetch: recorder }), or new OpenAI({ fetch: recorder })
export const recorder: typeof fetch = async (url, init) => {
  const timestamp = Date.now();
  const answer = await fetch(url, init);
  // A stream then arrives all at once.
  const response = { status_code: answer.status, body_raw: await answer.clone().text() };
  const request = { url: answer.url, body: init?.body };
  appendFileSync("requests.jsonl", JSON.stringify({ timestamp, request, response }) + "\n");
  return answer;
};
