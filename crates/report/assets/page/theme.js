// The theme is the system's until the reader picks one, which then outlives a reload.
import { byId, stored } from "./dom.js";

const THEME_KEY = "incisor-theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
let chosenTheme = stored("localStorage", THEME_KEY);

export const theme = () => chosenTheme ?? (systemIsDark.matches ? "dark" : "light");

export function applyTheme() {
  document.documentElement.dataset.theme = theme();
  byId("theme").textContent = theme() === "dark" ? "Light theme" : "Dark theme";
  document.querySelector("mutation-test-report-app")?.setAttribute("theme", theme());
}

byId("theme").addEventListener("click", () => {
  chosenTheme = theme() === "dark" ? "light" : "dark";
  stored("localStorage", THEME_KEY, chosenTheme);
  applyTheme();
});
byId("theme").hidden = false;
systemIsDark.addEventListener("change", applyTheme);
applyTheme();
