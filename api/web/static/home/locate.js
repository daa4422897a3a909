// Finds the line that a fault's path names. It goes by indentation, and stops at the deepest part that it can find.

/** Counted from 0; null if no part of the path is found. */
export function lineOf(text, place) {
  const stated = place.match(/^line (\d+)/);
  if (stated) return stated[1] - 1;
  const lines = text.split("\n").map((line) => (/^\s*#/.test(line) ? "" : line));
  // A fault in a manifest reads "Deployment default/web: spec.replicas".
  const [path, object] = place.split(": ").reverse();
  const steps = [...path.matchAll(/\[(\d+)\]|[^.[\]]+/g)].map(([key, index]) => (index ? Number(index) : key));
  let block = object ? documentOf(lines, object) : { from: 0, to: lines.length };
  let found = object ? (block?.from ?? null) : null;
  for (const step of steps) {
    block = block && (typeof step === "number" ? itemOf(lines, block, step) : valueOf(lines, block, step));
    found = block?.line ?? found;
  }
  return found;
}

function documentOf(lines, object) {
  const [kind, name] = [object.match(/^\w*/)[0].toLowerCase(), object.split(/[ /]/).pop()];
  const ends = [...lines.keys()].filter((line) => lines[line].startsWith("---")).concat(lines.length);
  return ends
    .map((to, index) => ({ from: index ? ends[index - 1] + 1 : 0, to }))
    .find(({ from, to }) => {
      const words = lines.slice(from, to).join(" ").toLowerCase().replace(/["',{}\s]+/g, " ") + " ";
      return words.includes(`kind: ${kind} `) && words.includes(`name: ${name} `);
    });
}

/** The lines of a block that begin with `pattern` and are least indented. The match is the indentation. */
function outermost(lines, { from, to }, pattern) {
  const starts = lines.slice(from, to).map((text, offset) => [from + offset, text.match(pattern)?.[0].length]);
  const least = starts.reduce((most, [, depth]) => Math.min(most, depth ?? Infinity), Infinity);
  return starts.filter(([, depth]) => depth === least).map(([line]) => line);
}

function valueOf(lines, block, key) {
  const keys = outermost(lines, block, /^[ -]*(?=["']?\w[^:]*:)/);
  const index = keys.findIndex((line) => lines[line].replace(/^[ -]*|["']/g, "").startsWith(`${key}:`));
  if (index >= 0) return { line: keys[index], from: keys[index] + 1, to: keys[index + 1] ?? block.to };
  const inline = lines.slice(block.from, block.to).findIndex((text) => text.includes(`${key}:`));
  return inline >= 0 && /[{,]/.test(lines[block.from + inline]) ? { line: block.from + inline, from: 0, to: 0 } : null;
}

function itemOf(lines, block, index) {
  const items = outermost(lines, block, /^ *(?=- |-$|\{)/);
  return index < items.length ? { line: items[index], from: items[index], to: items[index + 1] ?? block.to } : null;
}
