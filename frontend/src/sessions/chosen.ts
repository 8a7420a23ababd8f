const repositoryOf = (key: string) => /^(.*?%2F)??\.git(?=%2F)/.exec(key)?.[0];

/** The keys of an undo of chosen files. A .git whose listed files are all chosen goes back whole, since its refs need its objects and index. */
export function keysOf(chosen: string[], spared: string[]): string[] {
  const split = new Set(spared.map(repositoryOf));
  return [...new Set(chosen.map((key) => (split.has(repositoryOf(key)) ? key : (repositoryOf(key) ?? key))))];
}
