// Plain HTTP requests, over as many connections as a proxy in front of a gateway might keep.
import { once } from "node:events";
import { Agent, request } from "node:http";
import { json } from "node:stream/consumers";

const agent = new Agent({ keepAlive: true, maxSockets: 200 });

export async function ask(method, url, token, body) {
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  const sent = request(url, { method, agent, headers }).end(body && JSON.stringify(body));
  const [response] = await once(sent, "response");
  const reply = await json(response);
  if (response.statusCode >= 300) throw new Error(`${url} gave ${JSON.stringify(reply)}`);
  return reply;
}

export async function guests(url, count) {
  const made = Array.from({ length: count }, () => ask("POST", `${url}/v1/guests`));
  return (await Promise.all(made)).map(({ token }) => token);
}
