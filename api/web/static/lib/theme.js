// Light or dark follows the system until the user chooses.

import { button } from "./dom.js";
import { icon } from "./icons.js";

const THEME = "twin.theme";
const root = document.documentElement;

root.style.colorScheme = localStorage.getItem(THEME) ?? "";

export function themeButton() {
  const toggle = () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const chosen = (root.style.colorScheme || system) === "dark" ? "light" : "dark";
    root.style.colorScheme = chosen === system ? "" : chosen;
    localStorage.setItem(THEME, root.style.colorScheme);
  };
  const label = "Switch between light and dark";
  return button(".quiet.square", icon("theme"), toggle, { "aria-label": label, title: label });
}
