const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });

export const and = new Intl.ListFormat("en-GB");

const units = [
  ["year", 365 * 86_400],
  ["month", 30 * 86_400],
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
] as const;

/** Says how long ago a time in Unix milliseconds was. */
export function ago(time: number, now: number): string {
  const seconds = (now - time) / 1000;
  const unit = units.find(([, length]) => seconds >= length);
  return unit ? relative.format(-Math.floor(seconds / unit[1]), unit[0]) : "just now";
}

export function count(n: number, noun: string): string {
  return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}

export function size(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return power === 0 ? count(bytes, "byte") : `${(bytes / 1024 ** power).toLocaleString("en", { maximumFractionDigits: 1 })} ${"KMGT"[power - 1]}iB`;
}

/** Spells out a path's hidden characters. The backend escapes other text, but a path must also go back to it as it is. */
export function visiblePath(path: string): string {
  return path.replace(/[\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu, (hidden) => `\\u${hidden.codePointAt(0)!.toString(16).padStart(4, "0")}`);
}

export function folderName(path: string): string {
  return visiblePath(path.split(/[\\/]/).findLast(Boolean) ?? path);
}

/** Makes a sentence of a backend error, which starts in lower case. */
export function sentence(error: unknown): string {
  const text = error instanceof Error ? error.message : String(error);
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.!?]$/.test(text) ? "" : ".");
}
