import escapeHtml from "escape-html";

export function table(rows, { striped = false, text = false } = {}) {
  const cell = (value) => `<td>${text ? escapeHtml(value) : value}</td>`;
  const lines = rows.map((row) => `<tr>${row.map(cell).join("")}</tr>`);
  return `<table class="${striped ? "striped" : "plain"}">${lines.join("\n")}</table>`;
}
