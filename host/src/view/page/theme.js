// Light or dark: the system's choice, until the reader makes another.

const THEME_KEY = "neuralmind-theme";

/** @param {() => void} onChange */
function startTheme(onChange) {
  const [system, button] = [matchMedia("(prefers-color-scheme: dark)"), byId("theme")];
  const systemTheme = () => (system.matches ? "dark" : "light");
  let chosen = stored((storage) => storage.getItem(THEME_KEY));
  const apply = () => {
    const theme = chosen === "dark" || chosen === "light" ? chosen : systemTheme();
    document.documentElement.dataset.theme = theme;
    having(button, { "aria-pressed": theme === "dark" });
    onChange();
  };
  button.addEventListener("click", () => {
    const other = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
    // Going back to the system's theme means following it again.
    chosen = other === systemTheme() ? "" : other;
    stored((storage) => storage.setItem(THEME_KEY, chosen ?? ""));
    apply();
  });
  system.addEventListener("change", apply);
  apply();
}

/**
 * Some browsers refuse storage to a local file.
 * @template T
 * @param {(storage: Storage) => T} use
 */
function stored(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}
