// Clients that send one request over and over. Usage: ORDER_AS_JSON. It prints "go" after the first
// reply. When its standard input closes, it waits for the last replies and prints what it got.
import { once } from "node:events";
import { Agent, request } from "node:http";

const LONGEST_MS = 900_000;
const { url, body, stream, clients, address } = JSON.parse(process.argv[2]);
const options = {
  agent: new Agent({ keepAlive: true }),
  method: body ? "POST" : "GET",
  headers: { "X-Forwarded-For": address },
};
const statuses = {};
const times = [];
let over = false;

async function ask() {
  const sent = request(url, options).end(body ? JSON.stringify(body) : undefined);
  const [response] = await once(sent, "response");
  if (stream) {
    for await (const chunk of response) if (chunk.includes("data: ")) break;
  } else {
    await once(response.resume(), "end");
  }
  return response.statusCode;
}

async function client() {
  while (!over) {
    const began = performance.now();
    const status = await ask().catch((error) => error.code);
    statuses[status] = (statuses[status] ?? 0) + 1;
    if (times.push(performance.now() - began) === 1) console.log("go");
  }
}

process.stdin.resume().on("end", () => {
  over = true;
});
setTimeout(() => process.exit(1), LONGEST_MS).unref();
const began = performance.now();
await Promise.all(Array.from({ length: clients }, client));
console.log(JSON.stringify({ statuses, times, seconds: (performance.now() - began) / 1000 }));
