const MAX_EDITABLE_BYTES = 256 * 1024;

/** [path, File] pairs, those in folders too. Call it during the drop event: the items are gone afterwards. */
export async function droppedFiles(transfer) {
  const found = [...transfer.items]
    .filter((item) => item.kind === "file")
    .map((item) => [item.webkitGetAsEntry(), item.getAsFile()])
    .map(([entry, file]) => (entry?.isDirectory ? walk(entry) : [[file.name, file]]));
  return (await Promise.all(found)).flat();
}

/** `text` is null for a file that is too large to edit here, or is not UTF-8. */
export async function openFile(path, blob) {
  // The server would see these characters escaped, and name the file otherwise in its faults.
  const name = path.replace(/["\r\n]/g, "_");
  if (blob.size > MAX_EDITABLE_BYTES) return { name, blob, text: null };
  const text = await blob.text();
  return { name, blob, text: /[\0\uFFFD]/.test(text) ? null : text };
}

async function walk(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((...done) => entry.file(...done))]];
  const [reader, found] = [entry.createReader(), []];
  for (let batch; (batch = await new Promise((...done) => reader.readEntries(...done))).length;) {
    for (const child of batch) found.push(...(await walk(child)));
  }
  return found;
}
