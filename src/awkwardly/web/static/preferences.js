// The theme, and whether single keys are shortcuts (WCAG 2.1.4). This browser remembers both.

import { $ } from "./dom.js";

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = () => (systemIsDark.matches ? "dark" : "light");
const theme = () => localStorage.getItem("theme") ?? systemTheme();

export const usesSingleKeys = () => localStorage.getItem("keys") !== "off";

function apply() {
  document.documentElement.style.colorScheme = theme();
  $("theme").ariaPressed = String(theme() === "dark");
  $("single-keys").checked = usesSingleKeys();
}

$("theme").addEventListener("click", () => {
  const other = theme() === "dark" ? "light" : "dark";
  if (other === systemTheme()) localStorage.removeItem("theme"); // follow the system again
  else localStorage.setItem("theme", other);
  apply();
});
$("single-keys").addEventListener("change", ({ target }) => localStorage.setItem("keys", target.checked ? "on" : "off"));
systemIsDark.addEventListener("change", apply);
apply();
