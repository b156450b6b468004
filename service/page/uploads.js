// The server knows a graph by its hash. This browser remembers which file it came from.

export function rememberUpload(graphId, upload) {
  localStorage.setItem(`graph:${graphId}`, JSON.stringify(upload));
}

/** `{name, query}`. Only a file of the user's own has the query that it was read with. */
export const uploadOf = (graphId) =>
  JSON.parse(localStorage.getItem(`graph:${graphId}`)) ?? {
    name: `Graph ${graphId.slice(0, 8)}`,
  };
