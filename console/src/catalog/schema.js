// An outline of a JSON Schema, for people.

const MAX_FIELDS = 200;
const MAX_DEPTH = 4;

/** Merges in what the schema's `$ref` points at. @param {any} schema @param {any} root */
function resolved(schema, root) {
  const steps = typeof schema?.$ref === "string" ? schema.$ref.split("/").slice(1) : null;
  /** @param {any} within @param {string} step */
  const follow = (within, step) => within?.[step.replaceAll("~1", "/").replaceAll("~0", "~")];
  return { ...steps?.reduce(follow, root), ...schema };
}

/** @param {any} schema */
function kindOf({ type, format, enum: choices }) {
  if (Array.isArray(choices)) return choices.map((one) => JSON.stringify(one)).join(" or ");
  return [type ?? []].flat().join(" or ") + (format ? ` (${format})` : "");
}

/** @param {unknown} root */
export function fieldsOf(root) {
  /** @type {{path: string, kind: string, required: boolean, description: string}[]} */
  const fields = [];
  /** @param {any} schema @param {string} prefix @param {number} depth */
  function walk({ properties, required }, prefix, depth) {
    for (const [name, member] of Object.entries(properties ?? {})) {
      if (fields.length === MAX_FIELDS || depth === MAX_DEPTH) return;
      const field = resolved(member, root);
      const path = prefix + name;
      const isRequired = Array.isArray(required) && required.includes(name);
      const description = String(field.description ?? "");
      fields.push({ path, kind: kindOf(field), required: isRequired, description });
      walk(field, `${path}.`, depth + 1);
      walk(resolved(field.items, root), `${path}[].`, depth + 1);
    }
  }
  walk(resolved(root, root), "", 0);
  return fields;
}
