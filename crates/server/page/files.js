// Reads the files that a user chooses.

const MAX_BYTES = 1 << 20;

/** @param {File} file */
async function bytesOf(file) {
  if (file.size > MAX_BYTES) throw new Error(`${file.name} is over 1 MiB, the most that can be submitted.`);
  return new Uint8Array(await file.arrayBuffer());
}

/** @param {File} file */
export async function textOf(file) {
  const bytes = await bytesOf(file);
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.slice(0, 2).join()];
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${file.name} is not text in UTF-8. Save it so, or paste it.`);
  }
}

/**
 * An output, or a zip of them, as it is.
 * @param {File} file
 */
export async function attached(file) {
  const characters = Array.from(await bytesOf(file), (byte) => String.fromCharCode(byte));
  return { path: file.name, base64: btoa(characters.join("")) };
}
