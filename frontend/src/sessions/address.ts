/** The page of a session and, if one is given, of its action in a log row. */
export const sessionAddress = (id: string, seq = 0) => `sessions/${encodeURIComponent(id)}:${seq}`;

export function readAddress(at: string) {
  const [id = "", seq] = at.split(":");
  return { id: decodeURIComponent(id), seq: Number(seq) };
}
