// Getting about the page: by the bar at the top, with its link and its theme, and by keyboard.
import { element } from "./page.js";

/** Makes the bar work. `link` gives the address to copy. */
export function setUpNavigation(link: () => string): void {
  for (const anchor of document.querySelectorAll<HTMLAnchorElement>("nav a")) {
    anchor.addEventListener("click", (event) => {
      // Following the anchor would overwrite the reader's edits, which are kept after the "#" too.
      event.preventDefault();
      const section = element(anchor.hash);
      section.scrollIntoView();
      section.focus({ preventScroll: true });
    });
  }

  const copy = element("#copy-link");
  const label = copy.textContent;
  copy.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(link());
      copy.textContent = "Copied";
      setTimeout(() => copy.replaceChildren(label), 2000);
    } catch {
      prompt("This link holds your edits:", link());
    }
  });

  element("#theme").addEventListener("click", () => {
    const { style } = document.documentElement;
    const isDark = style.colorScheme
      ? style.colorScheme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    style.colorScheme = isDark ? "light" : "dark";
  });
}

/** A browser leaves a focused control where it is if any of it shows. This brings all of it into view. */
export function revealFocus(): void {
  addEventListener("focusin", ({ target }) => {
    // Only for the keyboard: a control that moved under the pointer would lose its click.
    if (target instanceof Element && target.matches(":is(.scroll, nav) :focus-visible")) {
      target.scrollIntoView({ block: "nearest", inline: "nearest" });
    }
  });
}

/** When the focused control is removed, the focus goes to the nearest element around it that remains. */
export function keepFocusNearby(): void {
  let focused: HTMLElement[] = [];
  addEventListener("focusin", (event) => {
    focused = event.composedPath().filter((target) => target instanceof HTMLElement);
  });
  new MutationObserver(() => {
    const nearest = focused.find(({ isConnected }) => isConnected);
    if (!nearest || nearest === focused[0] || document.activeElement !== document.body) return;
    nearest.tabIndex = -1;
    nearest.focus({ preventScroll: true });
  }).observe(document.body, { childList: true, subtree: true });
}
