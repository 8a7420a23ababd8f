const kinds: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" };

/** Shows diff hunks. Runs of like lines share an element, which keeps a long diff cheap. */
export function Diff({ text }: { text: string }) {
  const runs: { kind: string; start: number; lines: string[] }[] = [];
  for (const [index, line] of text.replace(/\n$/, "").split("\n").entries()) {
    const kind = kinds[line.charAt(0)] ?? "same";
    const last = runs.at(-1);
    if (last?.kind === kind) last.lines.push(line);
    else runs.push({ kind, start: index, lines: [line] });
  }
  return (
    <div className="diff">
      {runs.map((run) => (
        <pre key={run.start} className={run.kind}>
          {run.lines.join("\n")}
        </pre>
      ))}
    </div>
  );
}
