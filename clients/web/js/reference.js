/** The page at `/docs`: the server's own OpenAPI document, laid out for reading. */

import { fill, h, slot } from "./parts/dom.js";

/**
 * @typedef {object} Schema
 * @property {string} [$ref]
 * @property {string | string[]} [type]
 * @property {string} [description]
 * @property {unknown[]} [enum]
 * @property {unknown} [const]
 * @property {Schema[]} [oneOf]
 * @property {Schema[]} [anyOf]
 * @property {Schema} [items]
 * @property {Record<string, Schema>} [properties]
 * @property {Schema | boolean} [additionalProperties]
 * @property {string[]} [required]
 * @property {unknown[]} [examples]
 * @property {unknown} [default]
 * @property {string} [pattern]
 *
 * @typedef {{description?: string, content?: Record<string, {schema?: Schema, "x-data"?: Schema}>}} Message
 * @typedef {{name: string, in: string, required?: boolean, description?: string, schema?: Schema}} Parameter
 *
 * @typedef {object} Operation
 * @property {string} [description]
 * @property {string[]} [tags]
 * @property {object[]} [security]
 * @property {Parameter[]} [parameters]
 * @property {Message} [requestBody]
 * @property {Record<string, Message>} [responses]
 *
 * @typedef {object} OpenApi
 * @property {Record<string, Record<string, Operation>>} paths
 * @property {{schemas?: Record<string, Schema>}} [components]
 *
 * @typedef {import("./parts/dom.js").Child} Child
 */

const METHODS = ["get", "post", "put", "patch", "delete"];

/** Backticks become `code`. @param {string} [text] */
const prose = (text = "") =>
  text.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part));

/** @param {Schema | undefined} schema @returns {Child[]} */
function typeOf(schema) {
  if (!schema) return [];
  const name = schema.$ref?.split("/").at(-1);
  if (name) return [h("a", { href: `#${name}` }, name)];
  const union = schema.oneOf ?? schema.anyOf;
  if (union) return union.flatMap((member, index) => [index > 0 && " | ", ...typeOf(member)]);
  const values = "const" in schema ? [schema.const] : schema.enum;
  if (values) return [values.map((value) => JSON.stringify(value)).join(" | ")];
  if (schema.items) return ["[", ...typeOf(schema.items), "]"];
  if (typeof schema.additionalProperties === "object")
    return ["{name: ", ...typeOf(schema.additionalProperties), "}"];
  return [[schema.type ?? "any"].flat().join(" | ")];
}

const LIMITS = {
  minimum: "at least",
  maximum: "at most",
  minLength: "shortest",
  maxLength: "longest",
  minItems: "fewest items",
  maxItems: "most items",
  pattern: "matches",
  default: "default",
};

/** @param {Schema | undefined} schema @returns {string[]} */
function limitsOf(schema) {
  if (!schema) return [];
  const values = new Map(Object.entries(schema));
  const own = Object.entries(LIMITS)
    .filter(([key]) => values.has(key) && ![null, ""].some((none) => none === values.get(key)))
    .map(([key, word]) => `${word} \`${values.get(key)}\``);
  const inner = limitsOf(schema.items).map((limit) => `each ${limit}`);
  return [...own, ...inner, ...(schema.oneOf ?? schema.anyOf ?? []).flatMap(limitsOf)];
}

/** @param {string | undefined} text @param {Schema | undefined} schema */
function withLimits(text, schema) {
  const limits = limitsOf(schema).join(", ");
  return limits ? `${text} (${limits})` : text;
}

/** @param {Schema | undefined} schema */
const example = (schema) =>
  schema?.examples?.map((value) => h("pre", {}, `Example: ${JSON.stringify(value)}`)) ?? [];

/** @param {Schema} schema */
const fieldsOf = (schema) =>
  Object.entries(schema.properties ?? {}).map(([field, type]) =>
    line(
      schema.required?.includes(field) ? field : `${field}?`,
      typeOf(type),
      withLimits(type.description, type),
    ),
  );

/** @param {string} name @param {Child[]} type @param {string} [note] */
const line = (name, type, note) =>
  h(
    "div",
    {},
    h("dt", {}, h("code", {}, name)),
    h("dd", {}, type.length > 0 && h("code", {}, type), " ", prose(note)),
  );

/** @param {Message} message */
const bodyOf = ({ content = {} }) =>
  Object.entries(content).flatMap(([media, { schema, "x-data": data }]) =>
    media.endsWith("json") ? typeOf(schema) : [media, data && " of ", ...typeOf(data)],
  );

/** @param {string} title @param {HTMLElement[]} lines */
const part = (title, lines) => lines.length > 0 && [h("h3", {}, title), h("dl", {}, lines)];

/** @param {string} method @param {string} path @param {Operation} operation
 * @param {Record<string, Schema>} schemas */
function route(method, path, operation, schemas) {
  const { description = "", security = [], parameters = [], requestBody } = operation;
  const [gist, ...rest] = description.split(/(?<=\.)\s+/);
  const signedIn = security.length > 0 && security.every((way) => Object.keys(way).length > 0);
  const inputs = parameters.map((each) =>
    line(
      each.required ? each.name : `${each.name}?`,
      typeOf(each.schema),
      withLimits(`In the ${each.in}. ${each.description}`, each.schema),
    ),
  );
  const body =
    schemas[requestBody?.content?.["application/json"]?.schema?.$ref?.split("/").at(-1) ?? ""];
  return h(
    "details",
    {},
    h(
      "summary",
      {},
      h("b", { "data-method": method }, method.toUpperCase()),
      " ",
      h("code", {}, path),
      " ",
      h("span", {}, prose(gist)),
    ),
    rest.length > 0 && h("p", {}, prose(rest.join(" "))),
    signedIn && h("p", {}, "Needs a token."),
    part("Parameters", inputs),
    part("Body", body ? fieldsOf(body) : []),
    example(body),
    part(
      "Replies",
      Object.entries(operation.responses ?? {}).map(([status, reply]) =>
        line(status, bodyOf(reply), reply.description),
      ),
    ),
  );
}

/** @param {string} name @param {Schema} schema */
function shape(name, schema) {
  const fields = fieldsOf(schema);
  return h(
    "section",
    { class: "panel", id: name },
    h("h3", {}, name),
    schema.description && h("p", {}, prose(schema.description)),
    fields.length ? h("dl", {}, fields) : h("code", {}, typeOf(schema)),
    example(schema),
  );
}

/** @param {OpenApi} api */
function show({ paths, components }) {
  /** @type {Map<string, HTMLElement[]>} */
  const groups = new Map();
  for (const [path, operations] of Object.entries(paths)) {
    for (const [method, operation] of Object.entries(operations)) {
      if (!METHODS.includes(method)) continue;
      const tag = operation.tags?.[0] ?? "Routes";
      groups.set(tag, [
        ...(groups.get(tag) ?? []),
        route(method, path, operation, components?.schemas ?? {}),
      ]);
    }
  }
  const shapes = Object.entries(components?.schemas ?? {}).sort(([a], [b]) => a.localeCompare(b));
  fill(
    slot("reference"),
    [...groups].map(([tag, routes]) => h("section", {}, h("h2", {}, tag), routes)),
    h("h2", {}, "Types"),
    shapes.map(([name, schema]) => shape(name, schema)),
  );
  document.getElementById(location.hash.slice(1))?.scrollIntoView();
}

slot("origin").textContent = location.origin;
fetch("/openapi.json")
  .then((response) => response.json())
  .then(show)
  .catch(() =>
    fill(
      slot("reference"),
      h("p", { class: "fault" }, "The API's description could not be loaded. Reload to try again."),
    ),
  );
